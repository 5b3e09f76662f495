#include "driver/board/recipe.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "driver/board/gowin_timing.h"
#include "driver/board/input_routes.h"

/* Never -dsp for iCE40: it turns the core's pairs of 8x8 multipliers into single 16x16 ones.
 * For Gowin, older versions of Yosys use no DSP blocks or make RAM cells that nextpnr does not
 * know. A Gowin bitstream is text, with a character for each bit. */
static const tr_family families[] = {
    {"ice40", "synth_ice40", "pins.pcf", ".bin", "\x7E\xAA\x99\x7E", "nextpnr-ice40", "--pcf",
     "--asc", .packer = "icepack"},
    {"ecp5", "synth_ecp5", "pins.lpf", ".bit", "\xFF\xFF\xBD\xB3", "nextpnr-ecp5", "--lpf",
     "--textcfg", "ecppack", .pack_option = "--compress",
     .time_paths = tr_figures_read_input_routes},
    {"gowin", "synth_gowin", "pins.cst", ".fs", "\n1010010111000011", "nextpnr-himbaechel-gowin",
     "--vopt", "--write", "gowin_pack", .pins_prefix = "cst=", .output_option = "--output",
     .oldest_yosys = 69, .time_paths = tr_figures_read_gowin_paths},
    {"xilinx", "synth_xilinx -flatten", "pins.xdc", ".bit", .sync_word = "\xAA\x99\x55\x66"}};

const tr_family *tr_family_of(const tr_board *board) {
    for (size_t i = 0; i < TR_COUNT(families); i++)
        if (strcmp(families[i].name, tr_board_text(board, "family")) == 0) return &families[i];
    return NULL;
}

tr_status tr_board_find_part(const tr_board *board, const cJSON *parts, const char *name,
                             const cJSON **part, tr_error *err) {
    tr_buffer names = {0};
    cJSON_ArrayForEach((*part), parts) {
        if (!name || strcasecmp(name, (*part)->string) == 0) break;
        tr_buffer_list(&names, (*part)->string);
    }
    tr_error_set(err, "%s has no part \"%.40s\"; there are: %s", board->name.text, name ? name : "",
                 tr_buffer_text(&names));
    tr_buffer_free(&names);
    return *part ? TR_OK : TR_ERR_INPUT;
}

/* Refuses a clock that the PLL would round, which would break the link's and memory's timing. */
static tr_status check_clock(const tr_board *board, const tr_recipe *recipe, tr_error *err) {
    const cJSON *clocks = tr_json_get(recipe->keys, "clocks_mhz"), *clock;
    tr_buffer names = {0};
    cJSON_ArrayForEach(clock, clocks) {
        if (clock->valuedouble == board->hw.clock_mhz) break;
        tr_buffer_printf(&names, "%s%d", names.size ? ", " : "", clock->valueint);
    }
    tr_error_set(err, "CLOCK_MHZ is %u, but the PLL and pins of %s allow only %s",
                 board->hw.clock_mhz, board->name.text, tr_buffer_text(&names));
    tr_buffer_free(&names);
    return clock ? TR_OK : TR_ERR_INPUT;
}

tr_status tr_recipe_find(const tr_board *board, const char *part, tr_recipe *recipe,
                         tr_error *err) {
    *recipe =
        (tr_recipe){.family = tr_family_of(board), .keys = tr_json_get(board->file.root, "build")};
    if (!recipe->family || !recipe->keys)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s has no design of ours to build; load the one that you have with "
                       "`tilerig board flash %s --bitstream FILE`",
                       tr_board_operand(board), tr_board_operand(board));
    const cJSON *parts = tr_json_get(recipe->keys, "parts");
    TR_TRY(tr_board_find_part(board, parts, part, &recipe->part, err));
    recipe->name = board->name;
    recipe->axi = tr_json_get(board->file.root, "axi");
    if (recipe->part != parts->child)
        snprintf(recipe->name.text, sizeof recipe->name.text, "%.63s-%.30s", board->name.text,
                 recipe->part->string);
    return check_clock(board, recipe, err);
}
