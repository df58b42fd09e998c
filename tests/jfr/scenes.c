/* Known recordings. What they hold is printed for the test, with strings in hexadecimal:
 *   thread NAME                                             The next thread,
 *   stack TRUNCATED (CLASS,NAME,SIGNATURE,LINE,BCI,TYPE)... or stack, counting from 0.
 *   sample EVENT STATE THREAD STACK COUNT
 *   flush */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "driver.h"
#include "jfr/writer.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { DEEPEST = 8192, MOST_STACKS = 512, THREADS = 3, LONGEST_NAME = 65535 };

struct scene {
    const char *name;
    int chunks, flushes; /* in each chunk */
    int stacks, samples; /* new in each flush */
    int deep_stack;      /* the depth of one stack, in the second flush */
    bool has_odd_names, has_nameless_threads;
    bool reuses_stacks; /* only a chunk's first flush has new ones */
};

static const struct scene scenes[] = {
    {"tiny", .chunks = 1, .flushes = 4, .stacks = 2, .samples = 4},
    {"nameless", .chunks = 1, .flushes = 1, .stacks = 2, .samples = 12,
     .has_nameless_threads = true},
    {"brief", .chunks = 2, .flushes = 4, .stacks = 2, .samples = 5, .deep_stack = 1500},
    {"drip", .chunks = 1, .flushes = 2500, .stacks = 2, .samples = 1, .reuses_stacks = true},
    {"rich", .chunks = 12, .flushes = 5, .stacks = 20, .samples = 60, .deep_stack = DEEPEST,
     .has_odd_names = true},
};

static char longest_name[LONGEST_NAME + 1];

static const char *const odd_names[] = {
    "caf\xc3\xa9\xe4\xb8\xad",
    "pair\xed\xa0\xbd\xed\xb8\x80",
    "\xed\xaf\xbf\xed\xbf\xbf",
    "four\xf0\x9f\x98\x80",
    "nul\xc0\x80.\xc0\x80",
    "stray\xff\x80.",
    "cut\xe4\xb8",
    "\xc0",
    "lone\xed\xa0\xbd.\xed\xb8\x80",
    "line\nbreak; \"quoted\"",
    "\033[2J\xc2\x9b\xe2\x80\xae",
    "/",
    "p/Hidden$$Lambda/0x0000000800c01000",
    "",
    longest_name,
};

struct stage {
    const struct scene *scene;
    struct play *play;
    struct jfr_writer *writer;
    int fd, error;
    unsigned random;
    jfr_id threads[THREADS], stacks[MOST_STACKS];
    int first_thread, first_stack, stack_count; /* the first two as printed */
};

static int pick(struct stage *stage, int limit)
{
    return rand_r(&stage->random) % limit;
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void print_hex(char before, const char *text)
{
    putchar(before);
    for (; *text; text++)
        printf("%02x", (unsigned char)*text);
}

static const char *make_name(struct stage *stage, char name[32], const char *prefix)
{
    if (stage->scene->has_odd_names && pick(stage, 16) == 0) {
        const char *odd = odd_names[pick(stage, COUNT(odd_names))];
        if (odd != longest_name || pick(stage, 8) == 0)
            return odd;
    }
    snprintf(name, 32, "%s%d", prefix, pick(stage, 5));
    return name;
}

static struct jfr_frame add_frame(struct stage *stage)
{
    char class_name[32];
    char name[32];
    struct jfr_frame frame = {.type = pick(stage, JFR_C1 + 1), .line = -1, .bci = -1};
    struct jfr_method method = {.name = make_name(stage, name, "work")};
    if (frame.type == JFR_NATIVE || frame.type == JFR_CPP || frame.type == JFR_KERNEL) {
        method.class_name = pick(stage, 2) ? "libc.so.6" : "";
        if (*method.class_name && frame.type != JFR_KERNEL)
            frame.bci = 1 + pick(stage, 1 << 24);
    } else {
        method.class_name = make_name(stage, class_name, "com/acme/App");
        method.signature = pick(stage, 2) ? "()V" : "(I[Ljava/lang/String;)J";
        frame.line = pick(stage, 8) ? 1 + pick(stage, 300) : -1;
        frame.bci = pick(stage, 8) ? pick(stage, 300) : -1;
    }
    frame.method = jfr_add_method(stage->writer, &method);
    CHECK(frame.method != 0);
    if (stage->play->prints_samples) {
        CHECK(jfr_add_method(stage->writer, &method) == frame.method);
        print_hex(' ', method.class_name);
        print_hex(',', method.name);
        print_hex(',', method.signature ? method.signature : "");
        printf(",%d,%d,%d", frame.line, frame.bci, frame.type);
    }
    return frame;
}

/* As in a real program, many stacks have the same outer frames. */
static struct jfr_frame add_shared_frame(struct stage *stage, int family, int place)
{
    unsigned random = stage->random;
    stage->random = (unsigned)(2 * place + family) * 0x9e3779b9U;
    struct jfr_frame frame = add_frame(stage);
    stage->random = random;
    return frame;
}

static void add_sample(struct stage *stage, int stack)
{
    int thread = pick(stage, THREADS);
    struct jfr_sample sample = {.event = pick(stage, JFR_WALL + 1),
                                .time_ns = now_ns(),
                                .thread = stage->threads[thread],
                                .stack = stage->stacks[stack]};
    sample.state = sample.event == JFR_CPU ? JFR_RUNNING : pick(stage, JFR_STATE_COUNT);
    sample.amount = pick(stage, sample.event == JFR_CPU ? 3 : 200);
    jfr_add_sample(stage->writer, &sample);
    if (stage->play->prints_samples)
        printf("sample %d %d %d %d %lu\n", sample.event, sample.state, stage->first_thread + thread,
               stage->first_stack + stack, sample.amount);
}

static void add_stack(struct stage *stage, int depth)
{
    static struct jfr_frame frames[DEEPEST];
    bool is_incomplete = pick(stage, 4) == 0;
    if (stage->play->prints_samples)
        printf("stack %d", is_incomplete);
    int family = pick(stage, 4), own_frames = family < 2 ? pick(stage, 4) : depth;
    for (int i = 0; i < depth; i++)
        frames[i] = i < own_frames ? add_frame(stage) : add_shared_frame(stage, family, depth - i);
    if (stage->play->prints_samples)
        putchar('\n');
    jfr_id id = jfr_add_stack(stage->writer, frames, depth, is_incomplete);
    CHECK(id != 0 && stage->stack_count < MOST_STACKS);
    if (stage->play->prints_samples)
        CHECK(jfr_add_stack(stage->writer, frames, depth, is_incomplete) == id);
    stage->stacks[stage->stack_count++] = id;
}

/* JMC takes threads with one tid for the same thread. */
static void add_threads(struct stage *stage)
{
    for (int i = 0; i < THREADS; i++) {
        char plain[32] = "";
        int number = stage->first_thread + i;
        if (!stage->scene->has_nameless_threads)
            snprintf(plain, sizeof plain, "thread-%u-%d", stage->play->seed, number);
        bool is_odd = stage->scene->has_odd_names && (size_t)number < COUNT(odd_names);
        struct jfr_thread thread = {.name = is_odd ? odd_names[number] : plain,
                                    .tid = (int32_t)stage->play->seed * 1000 + number,
                                    .java_id = i ? number : 0};
        stage->threads[i] = jfr_add_thread(stage->writer, &thread);
        CHECK(stage->threads[i] != 0);
        if (stage->play->prints_samples) {
            printf("thread");
            print_hex(' ', thread.name);
            putchar('\n');
        }
    }
}

/* After one failure, every flush must fail in the same way. */
static void check_outcome(struct stage *stage, bool succeeded)
{
    if (!succeeded && !stage->error)
        stage->error = errno;
    CHECK(succeeded ? !stage->error : errno != 0 && errno == stage->error);
    struct stat file;
    CHECK(fstat(stage->fd, &file) == 0 && (uint64_t)file.st_size == jfr_file_bytes(stage->writer));
    CHECK(jfr_pending_bytes(stage->writer) == 0);
}

static void add_records(struct stage *stage, int chunk, int flush)
{
    const struct scene *scene = stage->scene;
    for (int i = 0; i < scene->stacks && !(scene->reuses_stacks && flush > 0); i++)
        add_stack(stage, 1 + pick(stage, 12));
    if (scene->deep_stack && chunk == 0 && flush == 1) {
        add_stack(stage, scene->deep_stack);
        for (int i = 0; i < 4; i++)
            add_sample(stage, stage->stack_count - 1);
    }
    if (flush == 2)
        return; /* constants alone */
    for (int i = 0; i < scene->samples; i++)
        add_sample(stage, pick(stage, stage->stack_count));
    if (flush == 3)
        jfr_add_statistics(stage->writer, &(struct jfr_statistics){1, 2, 3, 4, 5, 6, 7, 8});
}

static void play_chunk(struct stage *stage, int chunk)
{
    add_threads(stage);
    for (int flush = 0; flush < stage->scene->flushes; flush++) {
        add_records(stage, chunk, flush);
        check_outcome(stage, jfr_flush(stage->writer));
        stage->play->flushes += !stage->error;
        if (stage->play->prints_samples)
            puts("flush");
    }
    stage->first_thread += THREADS;
    stage->first_stack += stage->stack_count;
    stage->stack_count = 0;
}

int play_scene(struct play *play, int fd)
{
    struct stage stage = {.play = play, .fd = fd, .random = play->seed};
    for (size_t i = 0; i < COUNT(scenes); i++) {
        if (strcmp(scenes[i].name, play->scene) == 0)
            stage.scene = &scenes[i];
    }
    CHECK(stage.scene);
    memset(longest_name, 'x', LONGEST_NAME);
    struct jfr_settings settings = {.intervals = {[JFR_CPU] = 10000, [JFR_WALL] = 20000000},
                                    .tick_ns = 4000000,
                                    .pid = (int32_t)play->seed,
                                    .start_ns = 123456789,
                                    .jvm_name = "Some VM",
                                    .jvm_version = "1.2.3",
                                    .java_arguments = "Main argument"};
    play->flushes = -1;
    stage.writer = jfr_writer_create(fd, &settings);
    if (!stage.writer)
        return errno;
    play->flushes = 0;
    for (int chunk = 0; chunk < stage.scene->chunks; chunk++) {
        if (chunk > 0)
            check_outcome(&stage, jfr_next_chunk(stage.writer));
        play_chunk(&stage, chunk);
    }
    jfr_writer_free(stage.writer);
    return stage.error;
}
