#include "driver/workload/npy.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/file.h"

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, MAX_HEADER_BYTES = 4096, HEADER_ALIGNMENT = 64 };

#define MAX_FILE_BYTES (UINT64_C(1) << 31)

typedef struct {
    char header[MAX_HEADER_BYTES + 1];
    const uint8_t *values;
    size_t value_bytes, available;
    bool is_signed, big_endian, fortran_order;
} array;

static tr_status split(const tr_buffer *file, array *out, tr_error *err) {
    const uint8_t *bytes = TR_ITEMS(*file, const uint8_t);
    if (file->size < MAGIC_BYTES + 6 || memcmp(bytes, magic, MAGIC_BYTES) != 0)
        return TR_FAIL(err, TR_ERR_INPUT, "not a .npy file; write it with numpy.save");
    const uint8_t version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return TR_FAIL(err, TR_ERR_INPUT, ".npy version %u is not supported", version);
    const size_t length_bytes = version == 1 ? 2 : 4, start = MAGIC_BYTES + 2 + length_bytes;
    uint32_t length = 0;
    memcpy(&length, bytes + MAGIC_BYTES + 2, length_bytes);
    if (length > MAX_HEADER_BYTES || length > file->size - start)
        return TR_FAIL(err, TR_ERR_INPUT, "the header of %u bytes is too long or cut off", length);
    memcpy(out->header, bytes + start, length);
    out->header[length] = '\0';
    out->values = bytes + start + length;
    out->available = file->size - start - length;
    return TR_OK;
}

/* The header is a Python dictionary. */
static tr_status find_value(const array *from, const char *key, const char **value, tr_error *err) {
    const char *found = strstr(from->header, key);
    found = found ? strchr(found, ':') : NULL;
    if (!found) return TR_FAIL(err, TR_ERR_INPUT, "the header has no %s", key);
    *value = found + 1 + strspn(found + 1, " ");
    return TR_OK;
}

static tr_status read_type(array *into, tr_error *err) {
    const char *type, *order;
    TR_TRY(find_value(into, "descr", &type, err));
    TR_TRY(find_value(into, "fortran_order", &order, err));
    if (strlen(type) < 5 || !strchr("<>|=", type[1]) || !strchr("iu", type[2]) ||
        !strchr("1248", type[3]) || type[4] != type[0])
        return TR_FAIL(err, TR_ERR_INPUT, "it holds %.*s values, but must hold integers",
                       (int)TR_MIN(strcspn(type, ","), 16), type);
    into->big_endian = type[1] == '>';
    into->is_signed = type[2] == 'i';
    into->value_bytes = (size_t)(type[3] - '0');
    into->fortran_order = strncmp(order, "True", 4) == 0;
    return TR_OK;
}

static tr_status check_shape(const array *from, const tr_tensor *wanted, tr_error *err) {
    const char *shape;
    TR_TRY(find_value(from, "shape", &shape, err));
    bool same = *shape == '(';
    const char *at = shape + same;
    for (uint32_t axis = 0; same && axis < wanted->rank; axis++) {
        char *end;
        same = strtoull(at, &end, 10) == wanted->shape[axis];
        at = end + strspn(end, "L, ");
    }
    if (same && *at == ')') return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "its shape is %.*s, but the workload needs %s",
                   (int)TR_MIN(strcspn(shape, ")") + 1, 80), shape,
                   tr_tensor_shape_text(wanted).text);
}

/* An unsigned value past INT64_MAX sticks there; it is out of range either way. */
static int64_t value_at(const array *from, size_t index) {
    const uint8_t *bytes = from->values + index * from->value_bytes;
    const size_t top = from->big_endian ? 0 : from->value_bytes - 1;
    uint64_t bits = from->is_signed && bytes[top] >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < from->value_bytes; i++)
        bits = bits << 8 | bytes[from->big_endian ? i : top - i];
    return (int64_t)(from->is_signed ? bits : TR_MIN(bits, (uint64_t)INT64_MAX));
}

static size_t fortran_index(const tr_tensor *tensor, size_t c_index) {
    size_t index = 0;
    for (uint32_t axis = tensor->rank; axis-- > 0; c_index /= tensor->shape[axis])
        index = index * tensor->shape[axis] + c_index % tensor->shape[axis];
    return index;
}

static tr_status parse(const tr_buffer *file, tr_tensor *tensor, tr_error *err) {
    array from;
    TR_TRY(split(file, &from, err));
    TR_TRY(read_type(&from, err));
    TR_TRY(check_shape(&from, tensor, err));
    const uint64_t count = tr_tensor_count(tensor);
    if (from.available != count * from.value_bytes)
        return TR_FAIL(err, TR_ERR_INPUT, "it has %zu bytes of data, but its shape needs %" PRIu64,
                       from.available, count * from.value_bytes);
    const bool wide = tensor->dtype == TR_INT32;
    for (size_t i = 0; i < count; i++) {
        const int64_t value = value_at(&from, from.fortran_order ? fortran_index(tensor, i) : i);
        if (value != (wide ? (int32_t)value : (int8_t)value))
            return TR_FAIL(err, TR_ERR_INPUT, "element %zu is %" PRId64 ", which does not fit %s",
                           i, value, wide ? "int32" : "int8");
        if (wide)
            ((int32_t *)tensor->data)[i] = (int32_t)value;
        else
            ((int8_t *)tensor->data)[i] = (int8_t)value;
    }
    return TR_OK;
}

tr_status tr_npy_read(const char *path, tr_tensor *tensor, tr_error *err) {
    tr_buffer file = {0};
    tr_status status = tr_file_read(path, MAX_FILE_BYTES, &file, err);
    if (!status) {
        status = parse(&file, tensor, err);
        tr_error_locate(err, status, "%s", path);
    }
    tr_buffer_free(&file);
    return status;
}

tr_status tr_npy_write(const char *path, const tr_tensor *tensor, tr_error *err) {
    enum { DATA_START = 2 * HEADER_ALIGNMENT, HEADER_BYTES = DATA_START - MAGIC_BYTES - 4 };
    tr_buffer file = {0};
    tr_buffer_printf(&file, "%s%c%c%c%c{'descr': '%s', 'fortran_order': False, 'shape': %s, }",
                     magic, 1, 0, HEADER_BYTES, 0, tensor->dtype == TR_INT32 ? "<i4" : "|i1",
                     tr_tensor_shape_text(tensor).text);
    tr_buffer_printf(&file, "%*s\n", DATA_START - 1 - (int)file.size, "");
    tr_buffer_append(&file, tensor->data, tr_tensor_bytes(tensor));
    tr_status status = tr_buffer_status(&file, err);
    if (!status) status = tr_file_replace(path, file.data, file.size, err);
    tr_buffer_free(&file);
    return status;
}
