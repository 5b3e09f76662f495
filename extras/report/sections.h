/* The parts of the page. Each appends its body, or nothing if the inputs have nothing for it. */
#pragma once

#include "extras/report/html.h"
#include "extras/report/report_data.h"

typedef void tr_section(const tr_report_data *data, tr_buffer *html);

tr_section tr_section_attention, tr_section_layers, tr_section_curves, tr_section_failures,
    tr_section_roofline, tr_section_cycles, tr_section_timelines, tr_section_vector_add,
    tr_section_knobs, tr_section_hardware, tr_section_searches, tr_section_modules;

/** Adds a section for each network. */
void tr_add_network_pages(const tr_report_data *data, tr_page *page);
/** The part of the roofline's section that compares each layer with its bound. */
tr_section tr_write_bounds;
