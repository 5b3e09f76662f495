/* An ordinary libftdi program, which the emulator's tests run. It prints what it finds as JSON.
 *
 *   usb_client describe
 *   usb_client echo SERIAL BAUD SEND AWAIT [WORD]   sends SEND bytes and WORD; reads AWAIT bytes
 *                                                   (BAUD 0: the synchronous FIFO)
 *   usb_client starts                               starts and ends libusb many times
 *   usb_client signals                              counts SIGINTs until a SIGTERM comes */
#include <ftdi.h>
#include <libusb.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "driver/port/usb/chips.h"

enum { FT2232H = 0x6010, MAX_BYTES = 1 << 17, PATIENCE_S = 300 };

static struct ftdi_context ftdi;

static int open_data_channel(libusb_device *device) {
    struct libusb_device_descriptor about;
    libusb_get_device_descriptor(device, &about);
    ftdi_set_interface(&ftdi, about.idProduct == FT2232H ? INTERFACE_B : INTERFACE_A);
    return ftdi_usb_open_dev(&ftdi, device);
}

static const char *serial_of(libusb_device *device) {
    static char serial[32];
    return ftdi_usb_get_strings(&ftdi, device, NULL, 0, NULL, 0, serial, sizeof serial) ? ""
                                                                                        : serial;
}

static void describe(libusb_device *device) {
    struct libusb_device_descriptor about;
    struct libusb_config_descriptor *config;
    libusb_get_device_descriptor(device, &about);
    if (libusb_get_config_descriptor(device, 0, &config)) exit(1);
    printf("{\"serial\": \"%s\", \"vendor\": %d, \"product\": %d, \"channels\": %d, "
           "\"high_speed\": %d",
           serial_of(device), about.idVendor, about.idProduct, config->bNumInterfaces,
           libusb_get_device_speed(device) == LIBUSB_SPEED_HIGH);
    libusb_free_config_descriptor(config);
    const int opened = open_data_channel(device);
    if (opened == 0) {
        unsigned char packet[512] = {0};
        int size = 0;
        ftdi_write_data(&ftdi, packet, 100);
        libusb_bulk_transfer(ftdi.usb_dev, (unsigned char)ftdi.out_ep, packet, sizeof packet, &size,
                             0);
        printf(", \"type\": %d, \"packet\": %u, \"first_packet\": %d, \"modem_status\": %d",
               ftdi.type, ftdi.max_packet_size, size, packet[0]);
        ftdi_usb_close(&ftdi);
    }
    printf(", \"opened\": %d}\n", opened);
}

static void echo(libusb_device *device, int baud, int size, int awaited, const char *word) {
    static unsigned char sent[MAX_BYTES], got[MAX_BYTES];
    tr_random_fill(&(tr_random){1}, sent, sizeof sent);
    size += snprintf((char *)sent + size, sizeof sent - (size_t)size, "%s", word);
    ftdi.module_detach_mode = AUTO_DETACH_REATACH_SIO_MODULE;
    ftdi.usb_read_timeout = ftdi.usb_write_timeout = 0;
    if (open_data_channel(device) || ftdi_set_latency_timer(&ftdi, 2) ||
        ftdi_write_data_set_chunksize(&ftdi, MAX_BYTES) ||
        (baud ? ftdi_set_baudrate(&ftdi, baud) : ftdi_set_bitmode(&ftdi, 0xff, BITMODE_SYNCFF)))
        exit(1);
    struct ftdi_transfer_control *writing = ftdi_write_data_submit(&ftdi, sent, size);
    const double deadline = tr_clock_steady() + PATIENCE_S;
    int have = 0, result = 0, wrong = 0;
    while (have < awaited && result >= 0 && tr_clock_steady() < deadline) {
        result = ftdi_read_data(&ftdi, got + have, awaited - have);
        if (result > 0) have += result;
    }
    ftdi_transfer_data_cancel(writing, NULL);
    for (int i = 0; i < have; i++)
        wrong += got[i] != sent[i];
    printf("{\"received\": %d, \"wrong\": %d, \"crc\": %lu, \"no_device\": %d}\n", have, wrong,
           crc32(0, got, (unsigned)have), result == LIBUSB_ERROR_NO_DEVICE);
    ftdi_usb_close(&ftdi);
}

static int count_interrupts(void) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    setvbuf(stdout, NULL, _IONBF, 0);
    puts("ready");
    while (sigwaitinfo(&awaited, NULL) != SIGTERM)
        puts("interrupted");
    return 0;
}

static int start_often(void) {
    for (int i = 0; i < 500; i++) {
        libusb_context *usb = tr_usb_start();
        if (!usb) return 1;
        libusb_exit(usb);
    }
    return puts("started") < 0;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "starts") == 0) return start_often();
    if (argc == 2 && strcmp(argv[1], "signals") == 0) return count_interrupts();
    libusb_device **devices;
    if (ftdi_init(&ftdi) || libusb_get_device_list(ftdi.usb_ctx, &devices) < 0) return 1;
    for (libusb_device **device = devices; *device; device++) {
        if (argc == 2)
            describe(*device);
        else if (argc >= 6 && strcmp(serial_of(*device), argv[2]) == 0)
            echo(*device, atoi(argv[3]), atoi(argv[4]), atoi(argv[5]), argc > 6 ? argv[6] : "");
    }
    libusb_free_device_list(devices, true);
    ftdi_deinit(&ftdi);
    return 0;
}
