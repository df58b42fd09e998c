#include "cli/top_view.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/top_columns.h"
#include "report/figures.h"

enum { PLAIN_ROWS = 20, LONGEST_LINE = 1024 };

struct page {
    FILE *out;
    bool is_screen;
    int rows, columns;
    int used_rows;
};

/* False if the page is full. */
static bool begin_line(struct page *page)
{
    if (page->used_rows == page->rows)
        return false;
    page->used_rows++;
    if (page->is_screen)
        fprintf(page->out, "\033[%dH\033[K", page->used_rows);
    return true;
}

static void end_line(const struct page *page)
{
    fputs(page->is_screen ? "" : "\n", page->out);
}

__attribute__((format(printf, 2, 3))) static void add_line(struct page *page, const char *format,
                                                           ...)
{
    char text[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!begin_line(page))
        return;
    print_cut(page->out, text, page->columns);
    end_line(page);
}

/* A line that a screen shows in reverse. */
static void add_bar(struct page *page, const char *text)
{
    if (!page->is_screen) {
        add_line(page, "%s", text);
    } else if (begin_line(page)) {
        fputs("\033[7m", page->out);
        int used = print_cut(page->out, text, page->columns);
        fprintf(page->out, "%*s\033[m", page->columns - used, "");
    }
}

/* As a percentage of one core, or of one thread's life. */
static double load(const struct profile *profile, double seconds)
{
    return profile->duration_ns ? 100 * seconds * 1e9 / (double)profile->duration_ns : 0;
}

enum jfr_event view_next_event(const struct view *view)
{
    unsigned events = view->events;
    if (__builtin_popcount(events) == 1)
        events |= events == 1U << JFR_CPU ? 1U << JFR_WALL : 1U << JFR_CPU;
    unsigned later = events >> view->event >> 1 << view->event << 1;
    return __builtin_ctz(later ? later : events);
}

static void add_heading(struct page *page, const struct view *view, const struct profile *profile)
{
    char clock[sizeof "23:59:59"];
    time_t end = (time_t)(profile->end_ns / 1000000000);
    strftime(clock, sizeof clock, "%T", localtime_r(&end, &(struct tm){0}));
    add_line(page, "%s  JVM %d (%s)  %s", clock, view->pid, profile->jvm ? profile->jvm : "unknown",
             profile->program ? profile->program : "");
    bool is_weighed = event_is_weighed(profile->event);
    struct amount_phrase total =
        is_weighed ? figure_weighed_total(profile) : (struct amount_phrase){0};
    if (!is_weighed)
        snprintf(total.text, sizeof total.text, "%" PRIu64 " samples", profile->samples);
    add_line(page, "%s every %s, last %.1f s: %s%s, %.1f%% incomplete, CPU %.0f%%",
             event_name(profile->event),
             figure_amount(profile, is_weighed ? profile->draw_interval : 1).text,
             (double)profile->duration_ns / 1e9, total.text, view->is_filtered ? " (filtered)" : "",
             figure_share(profile, profile->incomplete_samples),
             load(profile, (double)profile->facts.cpu_ns / 1e9));
}

static void add_notice(struct page *page, const struct view *view, const struct rank *ranks)
{
    while (ranks && ranks->total && !ranks->hides_callees)
        ranks++;
    if (view->is_paused)
        add_line(page, "Paused: p goes on.");
    else if (view->silent_seconds)
        add_line(page, "Nothing from the JVM for %u s: it may be stopped.", view->silent_seconds);
    else if (ranks && ranks->total)
        add_line(page, "* includes inlined callees that are unknown; --recompile resolves them");
    else
        add_line(page, "%s", "");
}

static void add_titles(struct page *page, const struct view *view)
{
    char text[LONGEST_LINE];
    bool is_wall = view->event == JFR_WALL;
    bool is_weighed = event_is_weighed(view->event);
    const char *first = !view->shows_threads || is_weighed ? "self" : is_wall ? "running" : "CPU";
    const char *second = view->shows_threads ? "share" : "total";
    snprintf(text, sizeof text, "%7s%c%7s%c %s%s", first, view->sorts_by_total ? ' ' : '<', second,
             view->sorts_by_total ? '<' : ' ',
             is_wall      ? "mostly           "
             : is_weighed ? "amount           "
                          : "",
             view->shows_threads ? "thread" : "method");
    add_bar(page, text);
}

static void add_row(struct page *page, const struct view *view, const struct profile *profile,
                    const struct rank *rank)
{
    if (!begin_line(page))
        return;
    char figures[LONGEST_LINE];
    bool is_weighed = event_is_weighed(view->event);
    double first = view->shows_threads && !is_weighed
                       ? load(profile, figure_seconds(profile, rank->self_in[JFR_RUNNING]))
                       : figure_share(profile, rank->self);
    bool is_wall = view->event == JFR_WALL;
    snprintf(figures, sizeof figures, "%6.1f%%%c%6.1f%%  %-*s", first,
             rank->hides_callees ? '*' : ' ', figure_share(profile, rank->total),
             is_wall || is_weighed ? (int)sizeof "mostly          " : 0,
             is_wall      ? figure_commonest_state(rank)
             : is_weighed ? figure_amount(profile, rank->is_class ? rank->total : rank->self).text
                          : "");
    int room = page->columns - print_cut(page->out, figures, page->columns);
    if (view->shows_threads)
        print_cut(page->out, rank->name, room);
    else
        print_method_cut(page->out, rank->name, rank->is_java, room);
    end_line(page);
}

/* Markers are no methods, and the heading has their share. Returns how many ranks are left. */
static int drop_markers(struct rank *ranks)
{
    int count = 0;
    for (const struct rank *rank = ranks; rank->total; rank++)
        if (!rank->marks_incomplete && !rank->marks_unknown_callees)
            ranks[count++] = *rank;
    ranks[count].total = 0;
    return count;
}

static int by_total(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;
    return a->total == b->total ? strcmp(a->name, b->name) : a->total < b->total ? 1 : -1;
}

static int within(int value, int most)
{
    value = value < most ? value : most;
    return value > 0 ? value : 0;
}

static void add_table(struct page *page, struct view *view, const struct profile *profile,
                      struct rank *ranks)
{
    int count = drop_markers(ranks);
    if (view->sorts_by_total)
        qsort(ranks, (size_t)count, sizeof *ranks, by_total);
    add_titles(page, view);
    view->page_rows = page->is_screen ? page->rows - page->used_rows : PLAIN_ROWS;
    view->first_row = within(view->first_row, count - view->page_rows);
    for (int row = view->first_row; row < count && row < view->first_row + view->page_rows; row++)
        add_row(page, view, profile, &ranks[row]);
    if (count == 0)
        add_line(page, "Nothing %s in this time.",
                 view->is_filtered               ? "passed the filters"
                 : event_is_weighed(view->event) ? "was sampled"
                                                 : "ran");
}

static void add_keys(struct page *page, const struct view *view)
{
    char text[LONGEST_LINE];
    while (begin_line(page))
        continue;
    snprintf(text, sizeof text, "q quit  s sort  t %s  e %s  p %s  arrows scroll",
             view->shows_threads ? "methods" : "threads", event_name(view_next_event(view)),
             view->is_paused ? "go on" : "pause");
    page->rows++;
    add_bar(page, text);
}

bool view_write(struct view *view, const struct profile *profile, struct terminal_size size,
                bool is_screen, FILE *out)
{
    struct page page = {out, is_screen, is_screen ? size.rows - 1 : INT_MAX,
                        size.columns ? size.columns : INT_MAX, 0};
    if (profile) {
        struct rank *ranks =
            view->shows_threads ? rank_threads(profile, false) : rank_methods(profile);
        if (!ranks)
            return false;
        add_heading(&page, view, profile);
        add_notice(&page, view, ranks);
        add_table(&page, view, profile, ranks);
        free(ranks);
    } else {
        add_line(&page, "JVM %d: waiting for the first %s samples", view->pid,
                 event_name(view->event));
        add_notice(&page, view, NULL);
    }
    if (is_screen)
        add_keys(&page, view);
    else
        add_line(&page, "%s", "");
    return true;
}
