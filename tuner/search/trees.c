#include "tuner/search/trees.h"

#ifdef TILERIG_HAVE_XGBOOST

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wstrict-prototypes" /* Its header has an empty parameter list. */
#include <xgboost/c_api.h>

#include "base/library.h"

#define FUNCTIONS(X)              \
    X(XGBGetLastError)            \
    X(XGBoosterCreate)            \
    X(XGBoosterFree)              \
    X(XGBoosterPredict)           \
    X(XGBoosterSetParam)          \
    X(XGBoosterUpdateOneIter)     \
    X(XGDMatrixCreateFromMat_omp) \
    X(XGDMatrixFree)              \
    X(XGDMatrixSetFloatInfo)

enum { ROUNDS = 40 };

struct tr_trees {
#define AS_MEMBER(name) __typeof__(name) *(name);
    FUNCTIONS(AS_MEMBER)
    BoosterHandle booster;
};

/* One thread: the data is small, and idle OpenMP threads would spin while a trial is timed. */
static const char *const parameters[][2] = {{"objective", "reg:squarederror"},
                                            {"base_score", "0"},
                                            {"tree_method", "exact"},
                                            {"max_depth", "5"},
                                            {"eta", "0.2"},
                                            {"min_child_weight", "0"},
                                            {"lambda", "0.3"},
                                            {"subsample", "0.85"},
                                            {"colsample_bynode", "0.4"},
                                            {"nthread", "1"},
                                            {"verbosity", "0"}};

tr_status tr_trees_open(tr_trees **trees, tr_error *err) {
    static const char *const names[] = {"libxgboost.so", "libxgboost.so.0", "libxgboost.so.1",
                                        "libxgboost.so.2", "libxgboost.so.3"};
    void *library = tr_library_open(names, TR_COUNT(names));
    if (!library)
        return TR_FAIL(err, TR_ERR_SYSTEM, "the xgb tuner needs XGBoost (package libxgboost0)");
    tr_trees loaded = {0};
#define BIND(name) TR_TRY(tr_library_bind(library, "XGBoost", #name, &loaded.name, err));
    FUNCTIONS(BIND)
    *trees = malloc(sizeof loaded);
    if (!*trees) return TR_NO_MEMORY(err);
    **trees = loaded;
    return TR_OK;
}

static tr_status verdict(const tr_trees *trees, int failed, tr_error *err) {
    if (!failed) return TR_OK;
    const char *why = trees->XGBGetLastError();
    return TR_FAIL(err, TR_ERR_SYSTEM, "XGBoost failed: %.*s", (int)strcspn(why, "\n"), why);
}

static int make_matrix(const tr_trees *trees, tr_matrix features, DMatrixHandle *matrix) {
    return trees->XGDMatrixCreateFromMat_omp(features.values, features.rows, features.columns, NAN,
                                             matrix, 1);
}

tr_status tr_trees_fit(tr_trees *trees, tr_matrix features, const float *labels,
                       const float *weights, uint32_t seed, tr_error *err) {
    if (trees->booster) trees->XGBoosterFree(trees->booster);
    trees->booster = NULL;
    char seed_text[16];
    snprintf(seed_text, sizeof seed_text, "%u", seed % INT32_MAX);
    DMatrixHandle matrix = NULL;
    int failed = make_matrix(trees, features, &matrix) ||
                 trees->XGDMatrixSetFloatInfo(matrix, "label", labels, features.rows) ||
                 trees->XGDMatrixSetFloatInfo(matrix, "weight", weights, features.rows) ||
                 trees->XGBoosterCreate(&matrix, 1, &trees->booster) ||
                 trees->XGBoosterSetParam(trees->booster, "seed", seed_text);
    for (size_t i = 0; !failed && i < TR_COUNT(parameters); i++)
        failed = trees->XGBoosterSetParam(trees->booster, parameters[i][0], parameters[i][1]);
    for (int round = 0; !failed && round < ROUNDS; round++)
        failed = trees->XGBoosterUpdateOneIter(trees->booster, round, matrix);
    const tr_status status = verdict(trees, failed, err);
    if (matrix) trees->XGDMatrixFree(matrix);
    return status;
}

tr_status tr_trees_predict(tr_trees *trees, tr_matrix features, float *predictions, tr_error *err) {
    DMatrixHandle matrix = NULL;
    bst_ulong count = 0;
    const float *values = NULL;
    const int failed = make_matrix(trees, features, &matrix) ||
                       trees->XGBoosterPredict(trees->booster, matrix, 0, 0, 0, &count, &values);
    tr_status status = verdict(trees, failed, err);
    if (!status && count != features.rows)
        status = TR_FAIL(err, TR_ERR_SYSTEM, "XGBoost left some configs without a prediction");
    if (!status && values) memcpy(predictions, values, features.rows * sizeof *values);
    if (matrix) trees->XGDMatrixFree(matrix);
    return status;
}

void tr_trees_close(tr_trees *trees) {
    if (trees && trees->booster) trees->XGBoosterFree(trees->booster);
    free(trees);
}

#else

static tr_status lack(tr_error *err) {
    return TR_FAIL(
        err, TR_ERR_SYSTEM,
        "this build has no xgb tuner; build again with XGBoost (package libxgboost-dev)");
}

tr_status tr_trees_open(tr_trees **trees, tr_error *err) {
    *trees = NULL;
    return lack(err);
}

tr_status tr_trees_fit(tr_trees *trees, tr_matrix features, const float *labels,
                       const float *weights, uint32_t seed, tr_error *err) {
    (void)trees, (void)features, (void)labels, (void)weights, (void)seed;
    return lack(err);
}

tr_status tr_trees_predict(tr_trees *trees, tr_matrix features, float *predictions, tr_error *err) {
    (void)trees, (void)features, (void)predictions;
    return lack(err);
}

void tr_trees_close(tr_trees *trees) {
    (void)trees;
}

#endif
