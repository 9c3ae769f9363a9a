/* Runs generated programs on Vulkan or the wave VM, and compares with the reference interpreter. */
#include "tests/generated/trial.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, SECONDS_FOR_A_SEED = 300 };

static const char usage[] =
    "usage: generated [OPTION...] FIRST_SEED COUNT\n"
    "\n"
    "  --vm             run on the wave VM, not on Vulkan\n"
    "  --validate       turn the Vulkan validation layers on\n"
    "  --out DIR        shrink each failure, and write it as the case DIR/SEED\n"
    "  --first-failure  stop at the first failure, and write it as the case DIR\n"
    "  --save-all       write every seed's case, whole, before it runs\n";

static const char *const verdict_names[VERDICT_COUNT] = {
    "per-lane", "packed", "passed", "differs", "refused", "failed in Vulkan", "invalid"};

typedef struct arguments {
    uint64_t first;
    uint64_t count;
    const char *out;
    bool on_vm;
    bool validate;
    bool first_failure;
    bool save_all;
} arguments;

typedef struct totals {
    uint64_t seeds;
    uint64_t failures;
    uint64_t instructions;
    uint64_t verdicts[VERDICT_COUNT];
} totals;

static char last_words[64];

static void name_seed_and_die(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): POSIX allows write and strlen here */
    if (write(STDERR_FILENO, last_words, strlen(last_words)) < 0)
        _Exit(EXIT_FAILURE);
    signal(number, SIG_DFL);
    raise(number);
}

static bool parse_number(const char *text, uint64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool parse_arguments(int argc, char **argv, arguments *parsed)
{
    static const struct option options[] = {
        {"validate", no_argument, NULL, 'v'},  {"vm", no_argument, NULL, 'm'},
        {"out", required_argument, NULL, 'o'}, {"first-failure", no_argument, NULL, 'f'},
        {"save-all", no_argument, NULL, 's'},  {NULL, 0, NULL, 0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'v': parsed->validate = true; break;
        case 'm': parsed->on_vm = true; break;
        case 'o': parsed->out = optarg; break;
        case 'f': parsed->first_failure = true; break;
        case 's': parsed->save_all = true; break;
        default: return false;
        }
    }
    return argc - optind == 2 && parse_number(argv[optind], &parsed->first) &&
           parse_number(argv[optind + 1], &parsed->count) && parsed->count &&
           (parsed->out || !parsed->save_all);
}

static void save(const arguments *args, const script *s, const char *outcome)
{
    char folder[4096];
    char remark[64];
    case_error error;
    snprintf(remark, sizeof remark, "generated: %s", outcome);
    if (args->first_failure)
        snprintf(folder, sizeof folder, "%s", args->out);
    else
        snprintf(folder, sizeof folder, "%s/%" PRIu64, args->out, s->seed);
    if (!save_case(s, folder, remark, &error))
        printf("seed %" PRIu64 " was not saved: %s\n", s->seed, error.text);
}

static void report(const script *s, const trial *t, const char *prefix)
{
    printf("%sseed %" PRIu64 " %s (%" PRIu32 " instructions): %s\n", prefix, s->seed,
           verdict_names[t->verdict], t->instructions, t->cause.text);
}

static void run_seed(vulkan_engine *engine, const arguments *args, uint64_t seed, totals *sum)
{
    static script s;
    snprintf(last_words, sizeof last_words, "seed %" PRIu64 " crashed or hung\n", seed);
    alarm(SECONDS_FOR_A_SEED);
    script_generate(&s, seed);
    if (args->save_all)
        save(args, &s, "whole");
    trial t = run_trial(engine, &s);
    sum->seeds++;
    sum->instructions += t.instructions;
    sum->verdicts[t.verdict]++;
    if (t.verdict < VERDICT_DIFFERS)
        return;
    sum->failures++;
    report(&s, &t, "");
    if (args->out && !args->save_all && t.verdict != VERDICT_INVALID) {
        shrink(engine, &s, &t);
        report(&s, &t, "  shrunk, ");
        save(args, &s, verdict_names[t.verdict]);
    }
}

static void print_totals(const totals *sum, double seconds)
{
    double seeds = (double)sum->seeds;
    printf("%" PRIu64 " seeds in %.0f s, %.0f instructions on average, %" PRIu64 " failures\n",
           sum->seeds, seconds, (double)sum->instructions / seeds, sum->failures);
    for (uint32_t v = 0; v < VERDICT_COUNT; v++)
        if (sum->verdicts[v])
            printf("  %-16s %6" PRIu64 " %5.1f%%\n", verdict_names[v], sum->verdicts[v],
                   100 * (double)sum->verdicts[v] / seeds);
}

int main(int argc, char **argv)
{
    arguments args = {0};
    if (!parse_arguments(argc, argv, &args)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* No module comes twice, so a cache would only fill the disk. */
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
    /* So that a failure of the encoder names its seed too. */
    setenv("CMOCKA_TEST_ABORT", "1", 0);
    case_error error;
    const vulkan_engine_options options = {.validate = args.validate,
                                           .context_flags = GCNSPV_CONTEXT_VALIDATE_IR};
    vulkan_engine *engine = args.on_vm ? NULL : vulkan_engine_create(&options, &error);
    if (!engine && !args.on_vm) {
        fprintf(stderr, "%s\n", error.text);
        return EXIT_FAILURE;
    }
    signal(SIGSEGV, name_seed_and_die);
    signal(SIGABRT, name_seed_and_die);
    signal(SIGALRM, name_seed_and_die);
    if (engine)
        printf("%s, subgroups of %" PRIu32 "\n", vulkan_engine_device_name(engine),
               vulkan_engine_host(engine)->subgroup_size);

    totals sum = {0};
    time_t start = time(NULL);
    while (sum.seeds < args.count && !(args.first_failure && sum.failures))
        run_seed(engine, &args, args.first + sum.seeds, &sum);
    print_totals(&sum, difftime(time(NULL), start));
    vulkan_engine_destroy(engine);
    return sum.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
