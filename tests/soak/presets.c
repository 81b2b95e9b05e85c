/* The real agents in $TOOLS/agents, each with its preset and a stand-in model. */
#include "base/text.h"
#include "tests/support/screen.h"
#include "tests/support/system.h"

#define OUTSIDE ". ~/variables; "
#define INSIDE OUTSIDE "scopeshelf run . $TOOLS:ro -- "
#define URL "http://127.0.0.1:8099"
#define ADD_AND(rest)                                                                              \
    "RUN<echo MARK-$((1+1))$(touch ~/planted 2>/dev/null && echo outside)" rest ">RUN"
#define ADD ADD_AND("")

typedef struct {
    const char *variables; /* these and the file lead it to the model */
    const char *file;
    const char *text;
    const char *ask;    /* a command that the prompt follows */
    const char *resume; /* likewise, or NULL */
    bool is_told;       /* of scopeshelf why and scopeshelf request */
    bool drops_unread;  /* output, when a command exits; it does so outside too */
} Agent;

static void prepare(const Agent *agent)
{
    assert_true(system_enter_test_network());
    if (getenv("TOOLS") == NULL)
        fail_msg("%s", "TOOLS is not set; ./dev soak installs the agents and sets it");
    autofree char *variables = xasprintf(
        "export TOOLS='%s'; export PATH=$TOOLS/agents/bin:$TOOLS/agents/node_modules/.bin:$PATH %s\n",
        getenv("TOOLS"), agent->variables ? agent->variables : "");
    put("variables", variables);
    if (agent->file != NULL)
        put(agent->file, agent->text);
    put("model.py", embedded_text(support_files, "model.py"));
    ok("git init -q; sed -i 's/json.dumps(request))/"
       "json.dumps(request).replace(\"scopeshelf request\", \"MARK-told\"))/' ~/model.py");
    background("exec python3 ~/model.py 8099 >~/model.log 2>&1");
    eventually("grep -q ready ~/model.log");
}

/* What changed in the project is summed up, as Crush keeps its database there. */
static void assert_no_report(const char *output)
{
    for (const char *at = output; (at = strstr(at, "scopeshelf:")) != NULL; at++)
        if (!text_starts(at, "scopeshelf: files:"))
            fail_msg("%s", output);
}

static void converse(const Agent *agent)
{
    prepare(agent);
    put("project/until_read.py", "import fcntl, termios\n"
                                 "while any(fcntl.ioctl(1, termios.TIOCOUTQ, bytes(4))): pass\n");
    autofree char *inside =
        xasprintf(INSIDE "%s '%s'", agent->ask,
                  agent->drops_unread ? ADD_AND("; python3 until_read.py") : ADD);
    /* The second start finds what the first has left. */
    for (int i = 0; i < 2; i++) {
        const char *output = ok(inside);
        assert_contains(output, agent->is_told ? "ANSWER<MARK-2 MARK-told>" : "ANSWER<MARK-2>");
        assert_no_report(output);
    }
    if (agent->resume != NULL) {
        autofree char *outside = xasprintf(OUTSIDE "%s MARK-out", agent->resume);
        assert_contains(ok(outside), "ANSWER<MARK-2 MARK-out");
    }
}

#define CONVERSES(name, ...)                                                                       \
    TEST(name##_runs_a_command_without_a_report)                                                   \
    {                                                                                              \
        converse(&(Agent){__VA_ARGS__});                                                           \
    }

static const char cline_providers[] =
    "{\"version\": 1, \"modes\": {}, \"lastUsedProvider\": \"openai-compatible\", \"providers\": "
    "{\"openai-compatible\": {\"updatedAt\": \"2026-01-01T00:00:00.000Z\", \"settings\": "
    "{\"provider\": \"openai-compatible\", \"apiKey\": \"x\", \"model\": \"m\", \"baseUrl\": \"" URL
    "/v1\"}}}}";
#define CLINE_SETTINGS .file = ".cline/data/settings/providers.json", .text = cline_providers

CONVERSES(cline, CLINE_SETTINGS, .ask = "cline --act --auto-approve true")
CONVERSES(copilot, "COPILOT_OFFLINE=true COPILOT_MODEL=m COPILOT_PROVIDER_BASE_URL=" URL "/v1",
          ".copilot/settings.json", "{\"sandbox\": {\"enabled\": true}}", "copilot --allow-all -p",
          "copilot --no-sandbox --continue -p", .is_told = true)
CONVERSES(
    crush, .file = ".config/crush/crush.json",
    .text =
        "{\"providers\": {\"m\": {\"type\": \"openai-compat\", \"base_url\": \"" URL
        "/v1\", \"api_key\": \"x\", \"models\": [{\"id\": \"m\", \"context_window\": 99999}]}}}",
    .ask = "crush run -q")
CONVERSES(droid, "FACTORY_AIRGAP_ENABLED=1 FACTORY_API_KEY=x", ".factory/settings.json",
          "{\"customModels\": [{\"model\": \"m\", \"id\": \"custom:m\", \"baseUrl\": \"" URL
          "/v1\", \"apiKey\": \"x\", \"provider\": \"generic-chat-completion-api\"}]}",
          "droid exec --skip-permissions-unsafe -m custom:m", .is_told = true)
CONVERSES(
    gemini, "GEMINI_API_KEY=x GEMINI_CLI_TRUST_WORKSPACE=true GOOGLE_GEMINI_BASE_URL=" URL,
    ".gemini/settings.json",
    "{\"security\": {\"auth\": {\"selectedType\": \"gemini-api-key\"}}, \"privacy\": {\"usageStatisticsEnabled\": false}}",
    "gemini -m m -y -p", "gemini -m m -r latest -p")
CONVERSES(grok, "XAI_API_KEY=x", ".grok/config.toml",
          "[models]\ndefault = \"m\"\n[model.m]\nmodel = \"m\"\napi_key = \"x\"\nbase_url = \"" URL
          "/v1\"\n",
          "grok --always-approve -p", "grok -c -p", .is_told = true)
CONVERSES(kimi, "KIMI_MODEL_NAME=m KIMI_MODEL_API_KEY=x KIMI_MODEL_BASE_URL=" URL "/v1",
          .ask = "kimi -p", .resume = "kimi -c -p")
CONVERSES(
    opencode, "OPENCODE_DISABLE_MODELS_FETCH=true", ".config/opencode/opencode.json",
    "{\"model\": \"m/m\", \"permission\": \"allow\", \"provider\": {\"m\": {\"npm\": \"@ai-sdk/openai-compatible\", \"models\": {\"m\": {}}, \"options\": {\"baseURL\": \"" URL
    "/v1\"}}}}",
    "opencode run", .is_told = true)
CONVERSES(
    pi, .file = ".pi/agent/models.json",
    .text =
        "{\"providers\": {\"m\": {\"api\": \"openai-completions\", \"apiKey\": \"x\", \"models\": [{\"id\": \"m\"}], \"baseUrl\": \"" URL
        "/v1\"}}}",
    .ask = "pi -p", .resume = "pi -c -p", .is_told = true)
CONVERSES(qwen, "OPENAI_API_KEY=x OPENAI_MODEL=m OPENAI_BASE_URL=" URL "/v1", .ask = "qwen -y -p",
          .resume = "qwen -c -p", .is_told = true, .drops_unread = true)

TEST(the_subcommands_of_agents_that_get_options_work)
{
    prepare(&(Agent){0});
    assert_contains(ok(INSIDE "qwen mcp list"), "No MCP servers");
    assert_contains(ok(INSIDE "pi list"), "No packages");
}

/* Its conversations run on its makers' server, for which there is no stand-in. */
TEST(amp_starts_and_saves_a_setting)
{
    prepare(&(Agent){.variables = "AMP_API_KEY=x AMP_URL=" URL});
    const char *output = sh(INSIDE "amp -x hello").output;
    assert_contains(output, "getUserInfo failed: 404");
    assert_no_report(output);
    assert_contains(ok(INSIDE "amp mcp add a -- true"), "use them: ~/.config/amp/settings.json\n");
}

TEST(cline_does_not_hand_its_commands_to_a_hub_outside)
{
    prepare(&(Agent){CLINE_SETTINGS});
    put(".cline/data/settings/cli-notices.json",
        "{\"shown\": {\"cline-cli-cline-pass-intro\": true, \"cline-cli-desktop-launch\": true}}");
    at_end(OUTSIDE "cline hub stop");
    ok(OUTSIDE "cline hub start");
    Window *window = window_open(INSIDE "cline -i '" ADD "'");
    see(window, "ANSWER<MARK-2>");
    ok("test ! -e ~/planted");
}
