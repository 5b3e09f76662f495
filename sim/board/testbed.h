/* A stand-in for /sys and /dev/bus/usb, which the programs that this process starts will see. */
#pragma once

#include "base/error.h"
#include "sim/board/usb_device.h"

/** It must be in LD_PRELOAD, in this process and in those programs. */
#define TR_TESTBED_PRELOAD "libumockdev-preload.so.0"

typedef enum {
    TR_BOARD_WORKING,
    TR_BOARD_NO_PERMISSION, /* The device file is read-only. */
    TR_BOARD_IN_USE,
    TR_BOARD_NO_BITSTREAM,
    TR_BOARD_FAST_CLOCK,
    TR_BOARD_SLOW_CLOCK,
    TR_BOARD_GLITCHES,
} tr_board_fault;

typedef struct tr_testbed tr_testbed;
typedef struct tr_usb_node tr_usb_node;

/** Fails, naming the package, if this build or this machine lacks umockdev. */
tr_status tr_testbed_probe(tr_error *err);
/** Sets UMOCKDEV_DIR in this process's environment, and starts a thread. */
tr_status tr_testbed_open(tr_testbed **out, tr_error *err);
/** Plugs `device` into the next port. It and the node must last until tr_testbed_close. */
tr_status tr_testbed_plug(tr_testbed *testbed, tr_usb_device *device, bool writable,
                          tr_usb_node **node, tr_error *err);
/** Tells the programs of finished requests, and of an unplugging. Call it without the lock. */
void tr_testbed_update(tr_testbed *testbed, tr_usb_node *node);
void tr_testbed_close(tr_testbed *testbed); /**< Accepts NULL. */
