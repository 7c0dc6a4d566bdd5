/* lsp SOLDER /FILE...: the time from sending an edit of each file to receiving its diagnostics. */
#include "gen/tools/lsp/transport.h"
#include "grammar/source.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { EDITS = 20 };

typedef struct {
    Arena arena;
    FILE *to, *from;
    clockid_t server_cpu;
} Client;

_Noreturn static void fail(const char *what)
{
    fprintf(stderr, "bench-lsp: %s\n", what);
    exit(1);
}

static void start_server(Client *client, const char *solder)
{
    int to[2], from[2];
    if (pipe(to) != 0 || pipe(from) != 0)
        fail("cannot make pipes");
    const pid_t server = fork();
    if (server == 0) {
        dup2(to[0], STDIN_FILENO);
        dup2(from[1], STDOUT_FILENO);
        close(to[1]);
        execl(solder, solder, "lsp", (char *)NULL);
        _exit(1);
    }
    if (server < 0 || clock_getcpuclockid(server, &client->server_cpu) != 0)
        fail("cannot start the server");
    close(to[0]);
    close(from[1]);
    client->to = fdopen(to[1], "w");
    client->from = fdopen(from[0], "r");
}

static double milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Returns the milliseconds until the answer. */
static double exchange(Client *client, json_t *message)
{
    json_t *answer;
    const char *fault;
    const double start = milliseconds(CLOCK_MONOTONIC);
    write_message(client->to, message);
    if (!read_message(&client->arena, client->from, &answer, &fault) || !answer)
        fail("the server did not answer");
    const double end = milliseconds(CLOCK_MONOTONIC);
    if (json_array_size(json_object_get(json_object_get(answer, "params"), "diagnostics")) > 0)
        fail("a file has faults, so not every check was timed");
    json_decref(answer);
    return end - start;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void time_file(Client *client, const char *path)
{
    const char *cause, *uri = arena_format(&client->arena, "file://%s", path);
    const Source *source = source_read(&client->arena, path, &cause);
    if (!source)
        fail(cause);
    exchange(client, json_pack("{sss{s{ssss}}}", "method", "textDocument/didOpen", "params",
                               "textDocument", "uri", uri, "text", source->text));
    double times[EDITS];
    const double cpu_before = milliseconds(client->server_cpu);
    for (int i = 0; i < EDITS; i++)
        times[i] = exchange(
            client, json_pack("{sss{s{ss}s[{ss}]}}", "method", "textDocument/didChange", "params",
                              "textDocument", "uri", uri, "contentChanges", "text",
                              arena_format(&client->arena, "// %d\n%s", i, source->text)));
    const double cpu = (milliseconds(client->server_cpu) - cpu_before) / EDITS;
    exchange(client, json_pack("{sss{s{ss}}}", "method", "textDocument/didClose", "params",
                               "textDocument", "uri", uri));
    qsort(times, EDITS, sizeof *times, ascending);
    printf("%6zu bytes  median %5.1f ms  slowest %5.1f ms  CPU %5.1f ms  %s\n", source->length,
           times[EDITS / 2], times[EDITS - 1], cpu, strrchr(path, '/') + 1);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        fail("usage: lsp SOLDER FILE...");
    Client client = {.arena.exhausted = abort};
    start_server(&client, argv[1]);
    exchange(&client, json_pack("{siss}", "id", 1, "method", "initialize"));
    for (int i = 2; i < argc; i++)
        time_file(&client, argv[i]);
    exchange(&client, json_pack("{siss}", "id", 2, "method", "shutdown"));
    arena_release(&client.arena);
    return 0;
}
