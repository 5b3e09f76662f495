#include "driver/workload/tensor/npy.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/file.h"
#include "driver/workload/tensor/npy_header.h"

/* In place of a limit, for a tensor that the caller has allocated. */
#define ALLOCATED UINT64_MAX

static tr_status read_header(const tr_buffer *file, const tr_tensor *wanted, tr_npy_header *header,
                             tr_error *err) {
    TR_TRY(tr_npy_parse_header(file->data, file->size, header, err));
    const bool wants_integers = wanted->dtype < TR_FLOAT32;
    if (wants_integers ? header->type.kind == 'f'
                       : header->parts > 1 && wanted->dtype < TR_COMPLEX64)
        return TR_FAIL(err, TR_ERR_INPUT, "it holds %s values, but must hold %s", header->type_text,
                       wants_integers ? "integers" : "real numbers");
    bool same = header->rank == wanted->rank;
    for (uint32_t axis = 0; same && axis < wanted->rank; axis++)
        same = header->shape[axis] == wanted->shape[axis];
    if (same) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "its shape is %s, but the workload needs %s",
                   header->shape_text, tr_tensor_shape_text(wanted).text);
}

static size_t fortran_index(const tr_tensor *tensor, size_t c_index) {
    size_t index = 0;
    for (uint32_t axis = tensor->rank; axis-- > 0; c_index /= tensor->shape[axis])
        index = index * tensor->shape[axis] + c_index % tensor->shape[axis];
    return index;
}

static tr_status set_integer(tr_tensor *tensor, size_t index, int64_t value, tr_error *err) {
    const bool wide = tensor->dtype == TR_INT32;
    const int narrow = tensor->dtype == TR_UINT8 ? (uint8_t)value : (int8_t)value;
    if (value != (wide ? (int32_t)value : narrow))
        return TR_FAIL(err, TR_ERR_INPUT, "element %zu is %" PRId64 "%s, which does not fit %s",
                       index, value, value == INT64_MAX ? " or more" : "",
                       tr_dtype_name(tensor->dtype));
    if (wide)
        ((int32_t *)tensor->data)[index] = (int32_t)value;
    else
        ((uint8_t *)tensor->data)[index] = (uint8_t)value;
    return TR_OK;
}

static tr_status convert(const tr_buffer *file, tr_npy_header header, tr_tensor *tensor,
                         tr_error *err) {
    TR_TRY(tr_npy_check_size(&header, file->size, err));
    const size_t count = (size_t)header.count, element_bytes = header.parts * header.type.bytes;
    for (size_t i = 0; i < count; i++) {
        const char *element = file->data + header.data_start +
                              (header.fortran_order ? fortran_index(tensor, i) : i) * element_bytes;
        if (tensor->dtype < TR_FLOAT32) {
            TR_TRY(set_integer(tensor, i, tr_number_integer(header.type, element), err));
            continue;
        }
        double parts[2] = {0};
        tr_numbers_to_real(header.type, element, 1, header.parts, TR_FLOAT64, parts, 1);
        tr_tensor_set_real(tensor, i, parts[0]);
        if (tensor->dtype >= TR_COMPLEX64) tr_tensor_set_real(tensor, count + i, parts[1]);
    }
    return TR_OK;
}

#define HOW_TO_QUANTIZE \
    ". Quantise each real number x as round(x / scale) + zero point, clipped to that type"

/* Gives `tensor` the file's first axis if that stacks tensors, and allocates it. */
static tr_status allocate_stack(const tr_buffer *file, uint64_t most_bytes, tr_tensor *tensor,
                                tr_error *err) {
    tr_npy_header header;
    TR_TRY(tr_npy_parse_header(file->data, file->size, &header, err));
    const char kind = tensor->dtype == TR_INT8 ? 'i' : tensor->dtype == TR_UINT8 ? 'u' : 'f';
    if (header.type.kind != kind &&
        (kind == 'f' || header.type.kind == 'f' || header.type.bytes == 1))
        return TR_FAIL(err, TR_ERR_INPUT, "it holds %s values, but the model takes %s%s",
                       header.type_text, tr_dtype_name(tensor->dtype),
                       header.type.kind == 'f' ? HOW_TO_QUANTIZE : "");
    const bool stacked = header.rank == tensor->rank + 1 && header.rank <= TR_MAX_RANK;
    bool fits = stacked ? header.shape[0] > 0 : header.rank == tensor->rank;
    for (uint32_t axis = 0; fits && axis < tensor->rank; axis++)
        fits = header.shape[axis + stacked] == tensor->shape[axis];
    if (!fits)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "its shape is %s, but the model takes %s, or several of those stacked on a "
                       "new first axis",
                       header.shape_text, tr_tensor_shape_text(tensor).text);
    if (tr_mul(header.count, tr_dtype_bytes(tensor->dtype)) > most_bytes)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "it is larger than the limit of %" PRIu64 " MiB; split it",
                       most_bytes >> 20);
    tensor->rank = header.rank;
    for (uint32_t axis = 0; axis < header.rank; axis++)
        tensor->shape[axis] = (uint32_t)header.shape[axis];
    return tr_tensor_allocate(tensor, err);
}

/* The header comes first, so that a large file of another shape is never read. */
static tr_status read_open(int fd, const char *path, uint64_t most_bytes, tr_buffer *file,
                           tr_tensor *tensor, tr_error *err) {
    tr_npy_header header;
    struct stat info;
    TR_TRY(tr_file_read_part(fd, path, TR_NPY_MAX_START, file, err));
    if (most_bytes != ALLOCATED)
        TR_TRY_AT(allocate_stack(file, most_bytes, tensor, err), err, "%s", path);
    TR_TRY_AT(read_header(file, tensor, &header, err), err, "%s", path);
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
        TR_TRY_AT(tr_npy_check_size(&header, (uint64_t)info.st_size, err), err, "%s", path);
    TR_TRY(tr_file_read_part(fd, path, tr_mul3(header.count, header.parts, header.type.bytes), file,
                             err));
    TR_TRY_AT(convert(file, header, tensor, err), err, "%s", path);
    return TR_OK;
}

tr_status tr_npy_read_stacked(const char *path, uint64_t most_bytes, tr_tensor *tensor,
                              tr_error *err) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return TR_FILE_FAIL(err, TR_ERR_INPUT, "read", path);
    tr_buffer file = {0};
    const tr_status status = read_open(fd, path, most_bytes, &file, tensor, err);
    tr_buffer_free(&file);
    close(fd);
    return status;
}

tr_status tr_npy_read(const char *path, tr_tensor *tensor, tr_error *err) {
    return tr_npy_read_stacked(path, ALLOCATED, tensor, err);
}

tr_status tr_npy_write(const char *path, const tr_tensor *tensor, tr_error *err) {
    const size_t bytes = tr_tensor_bytes(tensor);
    tr_buffer file = {0};
    tr_npy_format_header(tensor, &file);
    if (tensor->dtype < TR_COMPLEX64) {
        tr_buffer_append(&file, tensor->data, bytes);
    } else {
        void *values = tr_buffer_extend(&file, bytes);
        if (values)
            tr_numbers_interleave(tensor->data, (const char *)tensor->data + bytes / 2,
                                  tr_dtype_bytes(tensor->dtype) / 2,
                                  (size_t)tr_tensor_count(tensor), values);
    }
    return tr_file_save(path, &file, err);
}
