// SPDX-License-Identifier: GPL-2.0
/* Shows a trace in Perfetto's UI, which runs in the browser and fetches the trace from us. */
#include <ctype.h>
#include <unistd.h>

#include "commands/command.h"
#include "commands/convert.h"
#include "util/child.h"
#include "util/file_server.h"
#include "util/memory.h"
#include "util/os.h"

#define DEFAULT_UI "https://ui.perfetto.dev"

/* The UI's content security policy bars other ports, unless one of its flags is set. */
#define UI_PORT 9001

#define MAX_NAME_LENGTH 100

static const char help[] =
	"Usage: adreno-tsync open TRACE [OPTION]...\n"
	"Show a trace in Perfetto's UI, with the frames and the GPU's work pinned on top.\n"
	"\n"
	"TRACE is anything that convert reads, and is converted unless it is already a\n"
	"timeline. It is served on 127.0.0.1 until Ctrl-C, and is not uploaded. The link\n"
	"is printed, and opened with $BROWSER or else the desktop's browser.\n"
	"\n"
	"  -n, --no-browser        only print the link\n"
	"      --ui URL            another copy of the UI than " DEFAULT_UI "\n"
	"      --port N            serve on this port, or any if 0; the UI takes only\n"
	"                          9001, the default, unless a flag of its is set\n"
	INPUT_OPTIONS_HELP;

/*
 * What the UI runs once the trace has loaded. The names are those of render/perfetto/,
 * and "Frames ctx N" is that of a stored timeline, which is served as it is.
 */
#define PIN(pattern) "{\"id\":\"dev.perfetto.PinTracksByRegex\",\"args\":[\"" pattern "\",\"name\"]}"
static const char startup_commands[] =
	"[" PIN(": (Frames|Hitches|Phases)$|^(Frames|Hitches) ctx [0-9]+$") ","
	PIN("^(KGSL ring .*|GPU frequency( cap)?|GPU marks)$") "]";

enum { OPTION_UI = 256, OPTION_PORT };

struct viewing {
	const char *trace;
	const char *ui;
	u16 port;
	bool no_browser;
	struct input_options reading;
};

/* The scheme, host and port of @url, as a browser would send them */
static char *origin_of(const char *url)
{
	size_t start = !strncmp(url, "https://", 8) ? 8 : !strncmp(url, "http://", 7) ? 7 : 0;
	int length = start + strcspn(url + start, "/");
	bool plain = !strpbrk(url, "?#@");
	char *origin = xasprintf("%.*s", length, url);

	for (const char *c = url; *c; c++)
		plain &= !!isgraph((u8)*c);
	if (!start || !origin[start] || !plain)
		usage_error("--ui takes an address such as %s, not '%s'", DEFAULT_UI, url);
	for (char *c = origin; *c; c++)
		*c = tolower((u8)*c);
	return origin;
}

static void parse_arguments(struct viewing *viewing, int argc, char **argv)
{
	static const struct option options[] = {
		{ "no-browser", no_argument, NULL, 'n' },
		{ "ui", required_argument, NULL, OPTION_UI },
		{ "port", required_argument, NULL, OPTION_PORT },
		INPUT_LONG_OPTIONS,
		{}
	};
	int option;

	while ((option = command_option(argc, argv, "n", options)) != -1) {
		if (option == 'n')
			viewing->no_browser = true;
		else if (option == OPTION_UI)
			viewing->ui = optarg;
		else if (option == OPTION_PORT)
			viewing->port = command_integer("--port", optarg, 0, UINT16_MAX);
		else
			input_option(&viewing->reading, option, optarg);
	}
	if (argc - optind != 1)
		usage_error("name one trace");
	viewing->trace = argv[optind];
}

/*
 * Any user of this machine can connect to the port, so the path begins with a secret.
 * It ends with the trace's name, which the UI shows as its title.
 */
static char *secret_path(const char *trace)
{
	u64 secret[2];
	char *path;

	if (os_random(secret, sizeof(secret)))
		die("cannot get random numbers: %s", ERRNO_TEXT);
	path = xasprintf("/%016llx%016llx/%.*s", secret[0], secret[1], MAX_NAME_LENGTH,
			 path_name(trace));
	for (char *c = strrchr(path, '/') + 1; *c; c++)
		if (!isalnum((u8)*c) && !strchr(".-", *c))
			*c = '_';
	return path;
}

static char *link_to(const char *ui, const struct file_server *server)
{
	char commands[3 * sizeof(startup_commands)], *to = commands, port[24] = "";

	for (const char *c = startup_commands; *c; c++)
		to += sprintf(to, isalnum(*c) || *c == '.' ? "%c" : "%%%02X", *c);
	if (server->port != UI_PORT)
		snprintf(port, sizeof(port), "&rpc_port=%u", server->port);
	return xasprintf("%s%s#!/?url=http://127.0.0.1:%u%s%s&startupCommands=%s", ui,
			 ui[strlen(ui) - 1] == '/' ? "" : "/", server->port, server->path, port,
			 commands);
}

static void start_browser(char *link)
{
	char *chosen = getenv("BROWSER");

	if (chosen && !*chosen)
		chosen = NULL;
	if (chosen ? child_set_free((char *[]){ chosen, link, NULL }) : os_open_link(link))
		warning("cannot run %s: %s; open the link yourself", chosen ?: "the desktop's browser",
			ERRNO_TEXT);
}

static void stop_serving(int number)
{
	(void)number;
	_exit(EXIT_SUCCESS);
}

static int open_trace(int argc, char **argv)
{
	struct viewing viewing = { .ui = DEFAULT_UI, .port = UI_PORT };
	static struct file_server server;
	char *link;

	parse_arguments(&viewing, argc, argv);
	server.origin = origin_of(viewing.ui);
	server.path = secret_path(viewing.trace);
	server.port = viewing.port;
	server.listener = os_listen(&server.port);
	if (server.listener < 0)
		die("cannot serve on 127.0.0.1:%u: %s%s", viewing.port, ERRNO_TEXT,
		    errno == EADDRINUSE ? ". Stop the other 'open' or trace processor first" : "");
	server.file = convert_for_viewing(viewing.trace, &viewing.reading);
	if (server.file < 0)
		return EXIT_FAILURE;

	os_on_interrupt(stop_serving);
	link = link_to(viewing.ui, &server);
	if (puts(link) < 0 || fflush(stdout))
		die("cannot write to standard output: %s", ERRNO_TEXT);
	if (server.port != UI_PORT)
		note("on this port the UI needs its flag \"Relax Content Security Policy\"");
	note("serving on 127.0.0.1:%u; press Ctrl-C once the trace has loaded", server.port);
	if (!viewing.no_browser)
		start_browser(link);
	free(link);
	file_server_run(&server);
}

COMMAND(open, "show a trace in Perfetto's UI", help, open_trace)
