/* The manual's links lead somewhere, and so do the source's references to its pages. */
#include <ctype.h>
#include <glob.h>

#include "base/path.h"
#include "base/text.h"
#include "tests/support/files.h"

enum { MAX_TOP_PAGES = 18 };

/* The lines of a page, without its fenced blocks of code. */
static char *read_prose(const char *page) {
    char *rest = read_text(page);
    tr_buffer prose = {0};
    bool in_code = false;
    for (const char *line; (line = tr_text_split(&rest, '\n'));) {
        if (strncmp(line + strspn(line, " "), "```", 3) == 0)
            in_code = !in_code;
        else if (!in_code)
            tr_buffer_printf(&prose, "%s\n", line);
    }
    char *text = format("%s", tr_buffer_text(&prose));
    tr_buffer_free(&prose);
    return text;
}

/* GitHub's rule: lower case, dashes for spaces, and no other punctuation but `_`. */
static const char *anchor_of(const char *heading) {
    char *anchor = format("%s", heading), *end = anchor;
    for (const char *at = heading; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (byte == ' ')
            *end++ = '-';
        else if (isalnum(byte) || byte == '-' || byte == '_' || byte >= 0x80)
            *end++ = (char)tolower(byte);
    }
    *end = '\0';
    return anchor;
}

/* Headings that repeat get the anchors NAME, NAME-1, NAME-2 and so on. */
static bool has_anchor(const char *page, const char *wanted) {
    char *rest = read_prose(page);
    const char *seen = "";
    for (const char *line; (line = tr_text_split(&rest, '\n'));) {
        const size_t level = strspn(line, "#");
        if (level == 0 || line[level] != ' ') continue;
        const char *anchor = anchor_of(line + level + 1);
        const size_t repeats = count_parts(seen, format("<%s>", anchor));
        if (strcmp(repeats ? format("%s-%zu", anchor, repeats) : anchor, wanted) == 0) return true;
        seen = format("%s<%s>", seen, anchor);
    }
    return false;
}

/* `link` is PATH, PATH#ANCHOR or #ANCHOR, as written in the file `page`. */
static bool resolves(const char *page, const char *link) {
    const int folder_bytes = (int)(strrchr(page, '/') - page), path_bytes = (int)strcspn(link, "#");
    const char *target =
        path_bytes ? format("%.*s/%.*s", folder_bytes, page, path_bytes, link) : page;
    if (!link[path_bytes]) return tr_path_exists(target);
    return tr_path_is_file(target) && has_anchor(target, link + path_bytes + 1);
}

/* Gives a line for each relative link that leads nowhere. */
static const char *broken_links(const char *page) {
    const char *broken = "";
    bool in_code = false;
    for (const char *at = read_prose(page); *at; at++) {
        if (*at == '`') in_code = !in_code;
        if (strncmp(at, "\n\n", 2) == 0) in_code = false;
        if (in_code || strncmp(at, "](", 2) != 0) continue;
        const char *link = format("%.*s", (int)strcspn(at + 2, ") "), at + 2);
        if (!strchr(link, ':') && !resolves(page, link))
            broken = format("%s%s: %s\n", broken, page, link);
    }
    return broken;
}

static void broken_links_are_found(void **state) {
    (void)state;
    put_file("a/other.md", "# The `board.json` file\n## Knobs\n## Knobs\n```sh\n# comment\n```\n");
    put_file("a/b/page.md", "# Top\n[](#top) [](../other.md#the-boardjson-file) [](../)\n"
                            "[](../other.md#knobs-1) [](https://example.org/x) `x[i](j)`\n"
                            "```c\ncalls[i](x);\n```\n"
                            "[](other.md) [](#knobs) [](../other.md#knobs-2)\n"
                            "[`code`](../other.md#comment)\n");
    assert_string_equal(broken_links("a/b/page.md"), "a/b/page.md: other.md\n"
                                                     "a/b/page.md: #knobs\n"
                                                     "a/b/page.md: ../other.md#knobs-2\n"
                                                     "a/b/page.md: ../other.md#comment\n");
}

static void every_link_resolves(void **state) {
    (void)state;
    glob_t pages;
    require(glob(SOURCE_ROOT "/{,docs/,docs/*/}*.md", GLOB_BRACE, NULL, &pages) == 0);
    const char *broken = "";
    for (size_t i = 0; i < pages.gl_pathc; i++)
        broken = format("%s%s", broken, broken_links(pages.gl_pathv[i]));
    globfree(&pages);
    if (*broken) stop("these links lead nowhere:\n%s", broken);
}

/* The RTL is left out, since even a changed comment gives each board another placement. */
static void pages_that_the_source_cites_exist(void **state) {
    (void)state;
    static const char search[] =
        "grep -rIoE --exclude='*.sv' 'docs/[a-z0-9/-]+[.]md(#[a-z0-9_-]+)?' .ci CMakeLists.txt api "
        "base bench boards cli cmake dev driver examples extras include isa sim tests tuner";
    char *rest =
        format("%s", run_tool((const char *[]){"sh", "-c", search, NULL}, SOURCE_ROOT, true));
    const char *broken = "";
    for (const char *line; (line = tr_text_split(&rest, '\n'));)
        if (*line && !resolves(SOURCE_ROOT "/README.md", strrchr(line, ':') + 1))
            broken = format("%s%s\n", broken, line);
    if (*broken) stop("these pages are cited, but do not exist:\n%s", broken);
}

static void the_top_folder_stays_small(void **state) {
    (void)state;
    glob_t pages;
    require(glob(SOURCE_ROOT "/docs/*.md", 0, NULL, &pages) == 0);
    const size_t count = pages.gl_pathc;
    globfree(&pages);
    if (count > MAX_TOP_PAGES)
        stop("docs/ has %zu pages at its top, but may have %d; join two, or move one to a folder",
             count, MAX_TOP_PAGES);
}

int main(void) {
    ADD(broken_links_are_found);
    ADD(every_link_resolves);
    ADD(pages_that_the_source_cites_exist);
    ADD(the_top_folder_stays_small);
    return run_added_tests();
}
