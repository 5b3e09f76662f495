#include "extras/report/report.h"

#include <math.h>

#include "base/arith.h"
#include "base/embedded.h"
#include "base/file.h"
#include "extras/report/machines.h"
#include "extras/report/readers.h"
#include "extras/report/sections.h"

enum { MOST_INPUTS = 300 };

static void write_inputs(const tr_report_data *data, tr_buffer *html) {
    const size_t count = TR_LENGTH(data->inputs, tr_report_input);
    tr_html_open_table(html, "File|Holds|>Records or rows|>Skipped");
    for (size_t i = 0; i < TR_MIN(count, MOST_INPUTS); i++) {
        const tr_report_input *input = TR_ITEMS(data->inputs, tr_report_input) + i;
        tr_html(
            html,
            "<tr><th>%s</th><td>%s</td><td class=\"n\">%s</td><td class=\"n %s\">%s</td></tr>\n",
            input->path, input->kind, tr_figure_count((double)input->count).text,
            input->skipped ? "worse" : "faint", tr_figure_count((double)input->skipped).text);
    }
    tr_html_close_table(html);
    tr_html_limit(html, MOST_INPUTS, count, "files");
}

static const struct {
    const char *id, *title;
    tr_section *write;
} sections[] = {{"attention", "Failed or slower", tr_section_attention},
                {"layers", "Layers by device", tr_section_layers},
                {"curves", "Best so far", tr_section_curves},
                {"failures", "Failures by cause", tr_section_failures},
                {"roofline", "Roofline", tr_section_roofline},
                {"cycles", "Cycles by cause", tr_section_cycles},
                {"timeline", "Stage timeline", tr_section_timelines},
                {"vector-add", "Vector-add sweeps", tr_section_vector_add},
                {"knobs", "Knob sweeps", tr_section_knobs},
                {"pareto", "Pareto front", tr_section_hardware},
                {"searches", "Searches", tr_section_searches},
                {"modules", "Compile statistics", tr_section_modules},
                {"inputs", "Inputs", write_inputs}};

static void write_tile(tr_buffer *html, size_t count, const char *one, const char *many,
                       const char *style) {
    tr_html(html, "<div class=\"%s\"><b>%s</b>%s</div>", count ? style : "",
            tr_figure_count((double)count).text, count == 1 ? one : many);
}

static void write_summary(const tr_report_data *data, tr_buffer *html) {
    size_t failed = 0, slower = 0, compared = 0, study_rows = 0;
    TR_EACH (const tr_report_result, result, data->results) {
        failed += result->failed;
        slower += result->slower;
        if (!isnan(result->change)) compared++;
    }
    for (tr_study_kind kind = 0; kind < TR_STUDY_COUNT; kind++)
        study_rows += TR_LENGTH(data->studies[kind], tr_study_row);
    tr_html(html, "<div class=\"tiles\">");
    if (data->row_count) {
        if (data->networks.size)
            write_tile(html, data->row_count, "workload", "workloads", "");
        else
            write_tile(html, data->row_count, "layer", "layers", "");
        write_tile(html, TR_LENGTH(data->results, tr_report_result), "result", "results", "");
        write_tile(html, failed, "failed", "failed", "bad");
    }
    if (compared)
        write_tile(html, slower, "slower than the baseline", "slower than the baseline", "warn");
    if (data->trial_count) write_tile(html, data->trial_count, "trial", "trials", "");
    if (study_rows) write_tile(html, study_rows, "row of a study", "rows of studies", "");
    write_tile(html, TR_LENGTH(data->inputs, tr_report_input), "file", "files", "");
    tr_html(html, "</div>\n");
}

/* The networks' pages follow the first section. */
static void write_sections(const tr_report_data *data, tr_page *page) {
    for (size_t i = 0; i < TR_COUNT(sections); i++) {
        tr_buffer body = {0};
        sections[i].write(data, &body);
        tr_page_add(page, sections[i].id, sections[i].title, &body);
        if (i == 0) tr_add_network_pages(data, page);
    }
}

static void write_page(const tr_report_data *data, tr_buffer *html) {
    tr_page page = {0};
    write_sections(data, &page);
    tr_html(html, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<title>tilerig report</title>\n<style>\n");
    tr_buffer_printf(html, "%s", tr_embedded_text("extras/report/style.css"));
    tr_html(html, "</style></head>\n<body><header><h1>tilerig report</h1>");
    write_summary(data, html);
    tr_html(html, "<nav>");
    tr_html_take(html, &page.links);
    tr_html(html, "</nav></header><main>\n");
    tr_html_take(html, &page.sections);
    tr_html(html, "</main><footer>Made by tilerig %s.</footer></body></html>\n", TILERIG_VERSION);
}

static tr_status build(const tr_report_request *request, tr_report_data *data, tr_error *err) {
    TR_TRY(tr_file_check_writable(request->output, err));
    TR_TRY(tr_read_inputs(request, data, err));
    TR_TRY(tr_name_machines(request, data, err));
    TR_TRY(tr_report_place_results(data, err));
    TR_TRY(tr_recompile_results(data, request->hw, request->hw_count, err));
    if (data->out_of_memory) return TR_NO_MEMORY(err);
    tr_buffer html = {0};
    write_page(data, &html);
    return tr_file_save(request->output, &html, err);
}

tr_status tr_report_write(const tr_report_request *request, tr_error *err) {
    tr_report_data data = {0};
    const tr_status status = build(request, &data, err);
    tr_report_data_free(&data);
    return status;
}
