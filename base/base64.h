/* RFC 4648's Base64, with padding. */
#pragma once

#include "base/buffer.h"

void tr_base64_encode(const void *bytes, size_t size, tr_buffer *text);
/** Appends the bytes. False if the text is not Base64, or is cut off. */
bool tr_base64_decode(const char *text, size_t length, tr_buffer *bytes);
