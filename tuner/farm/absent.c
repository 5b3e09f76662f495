/* The farm in a build without libnats. */
#include "tuner/farm/farm.h"

#ifndef TILERIG_HAVE_NATS
static tr_status lack(tr_error *err) {
    return TR_FAIL(err, TR_ERR_SYSTEM,
                   "this build has no farm: install libnats (package libnats-dev) and build again");
}

tr_status tr_farm_serve(const tr_serve_options *options, tr_error *err) {
    (void)options;
    return lack(err);
}

tr_status tr_farm_describe(const tr_farm_access *access, const char *key, tr_foreign_target *target,
                           tr_error *err) {
    (void)access, (void)key, (void)target;
    return lack(err);
}

tr_status tr_farm_pool_open(const tr_farm_pool_options *options, tr_pool **pool, tr_error *err) {
    (void)options, (void)pool;
    return lack(err);
}

tr_status tr_farm_status(const tr_farm_access *access, cJSON **keys, tr_error *err) {
    (void)access, (void)keys;
    return lack(err);
}
#endif
