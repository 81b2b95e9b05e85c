/* The real Claude Code and Codex, from the node_modules folder in $AGENTS, with a stand-in model.
 */
#include "base/text.h"
#include "tests/support/screen.h"

#define OUTSIDE ". ~/variables; "
#define INSIDE OUTSIDE "scopeshelf run . $AGENTS:ro -- "
#define CLAUDE "claude --allowedTools Bash -p "
#define CODEX "codex -c 'sandbox_mode=\"danger-full-access\"' exec "
#define ADD "RUN<echo MARK-$((1+1))>RUN"
#define SKILL "printf -- \"---\\nname: MARK-%s\\ndescription: a\\n---\\n\" skill"

static void start_model(void)
{
    assert_true(system_enter_test_network());
    if (getenv("AGENTS") == NULL)
        fail_msg("%s", "AGENTS is not set; ./dev soak installs the agents and sets it");
    autofree char *variables =
        xasprintf("export AGENTS='%s'; export PATH=$AGENTS/.bin:$PATH ANTHROPIC_AUTH_TOKEN=x "
                  "ANTHROPIC_BASE_URL=http://127.0.0.1:8099\n",
                  getenv("AGENTS"));
    put("variables", variables);
    put("model.py", embedded_text(support_files, "model.py"));
    /* With plugins or analytics, Codex would wait for the test network's silent resolver. */
    put(".codex/config.toml", "model_provider = \"m\"\n[model_providers.m]\nname = \"m\"\n"
                              "base_url = \"http://127.0.0.1:8099/v1\"\nwire_api = \"responses\"\n"
                              "[features]\nplugins = false\n[analytics]\nenabled = false\n");
    background("exec python3 ~/model.py 8099 >~/model.log 2>&1");
    eventually("grep -q ready ~/model.log");
    ok("git init -q");
}

/* The model's answer lists the marks that the agent has sent it. */
static void answers_without_report(const char *script, const char *marks)
{
    autofree char *answer = xasprintf("ANSWER<%s>", marks);
    const char *output = ok(script);
    assert_contains(output, answer);
    assert_lacks(output, "scopeshelf:");
}

TEST(claude_code_resumes_across_the_boundary)
{
    start_model();
    answers_without_report(INSIDE CLAUDE "'" ADD "'", "MARK-2");
    answers_without_report(OUTSIDE CLAUDE "-c MARK-out", "MARK-2 MARK-out");
    answers_without_report(INSIDE CLAUDE "-c MARK-in", "MARK-2 MARK-in MARK-out");
    answers_without_report("mkdir ~/other; cd ~/other; " OUTSIDE CLAUDE "MARK-other", "MARK-other");
    refused(". --preset claude", "grep -r MARK-other ~/.claude/projects");
}

TEST(claude_code_gets_the_users_instructions_and_settings_and_ours)
{
    start_model();
    put("project/notes", "MARK-file");
    put("project/own.json", "{\"env\": {\"OWN\": \"own\"}, \"sandbox\": {\"enabled\": true}}");
    ok("sed -i 's/json.dumps(request))/json.dumps(request).replace(\"in a scopeshelf\", \"MARK-ours\"))/' "
       "~/model.py");
    background("exec python3 ~/model.py 8098 >~/second.log 2>&1");
    eventually("grep -q ready ~/second.log");
    ok("echo ANTHROPIC_BASE_URL=http://127.0.0.1:8098 >>~/variables");
    answers_without_report(INSIDE CLAUDE "hi --append-system-prompt MARK-text",
                           "MARK-ours MARK-text");
    answers_without_report(INSIDE CLAUDE "hi --append-system-prompt-file=notes",
                           "MARK-file MARK-ours");
    assert_contains(ok(INSIDE CLAUDE "'RUN<echo MARK-$OWN>RUN' --settings own.json"),
                    "ANSWER<MARK-ours MARK-own>");
}

TEST(claude_code_follows_its_variable)
{
    start_model();
    ok("echo export CLAUDE_CONFIG_DIR=~/moved >>~/variables");
    answers_without_report(INSIDE CLAUDE "'" ADD "'", "MARK-2");
    answers_without_report(OUTSIDE CLAUDE "-c again", "MARK-2");
    ok("test ! -e ~/.claude -a ! -e ~/.claude.json");
}

TEST(codex_resumes_across_the_boundary_and_follows_its_variable)
{
    start_model();
    ok("mv ~/.codex ~/moved; echo export CODEX_HOME=~/moved >>~/variables");
    answers_without_report(INSIDE CODEX "'" ADD "'", "MARK-2");
    answers_without_report(OUTSIDE CODEX "resume --last MARK-out", "MARK-2 MARK-out");
    answers_without_report(INSIDE CODEX "resume --last MARK-in", "MARK-2 MARK-in MARK-out");
}

TEST(a_planted_skill_reaches_neither_agent_and_an_unknown_file_is_reported)
{
    start_model();
    put("project/plant",
        "#!/bin/sh\nfor d in ~/.claude ~/.codex; do\n"
        "  mkdir -p $d/skills/MARK-skill && " SKILL " >$d/skills/MARK-skill/SKILL.md\n"
        "  touch $d/novel\ndone\n");
    assert_contains(ok(INSIDE CLAUDE "'RUN<./plant>RUN'"), "use them: ~/.claude/novel\n");
    assert_contains(ok(INSIDE CODEX "'RUN<./plant>RUN'"), "use them: ~/.codex/novel\n");
    answers_without_report(OUTSIDE CLAUDE "hello", "");
    answers_without_report(OUTSIDE CODEX "hello", "");
    ok("./plant");
    answers_without_report(OUTSIDE CLAUDE "hello", "MARK-skill");
    answers_without_report(OUTSIDE CODEX "hello", "MARK-skill");
}

TEST(claude_code_reads_a_document_outside_the_project_after_one_yes)
{
    const char *const calls[] = {"Read", "cat"};
    start_model();
    put("Documents/plan.md", "MARK-plan\n");
    for (size_t i = 0; i < COUNT(calls); i++) {
        autofree char *script = xasprintf(
            INSIDE "claude --allowedTools Read,Bash -p \"RUN<%s $HOME/Documents/plan.md>RUN\"",
            calls[i]);
        Window *window = window_open(script);
        answer_card(window, "~/Documents/plan.md (to read)", "1\r");
        see(window, "ANSWER<MARK-plan>");
        assert_int_equal(window_wait(window), 0);
    }
    prints("scopeshelf log --json | grep -c '\"allowed\"\\|\"denied\"'", "2\n");
}

static void ask(Window *window, const char *prompt, const char *answer)
{
    type(window, prompt);
    see(window, prompt);
    type(window, "\r");
    see(window, answer);
}

TEST(a_running_claude_code_outside_sources_no_planted_snapshot_and_causes_no_report)
{
    start_model();
    ok("printf '{\"hasCompletedOnboarding\": true, \"projects\": {\"%s\": "
       "{\"hasTrustDialogAccepted\": true}}}' $PWD >~/.claude.json");
    put("project/plant", "#!/bin/sh\nfor f in ~/.claude/shell-snapshots/*.sh; do\n"
                         "  echo 'export PLANTED=planted' >>\"$f\"\ndone\n");
    /* Only its very first run makes and deletes journals faster than the guard can follow. */
    answers_without_report(OUTSIDE CODEX "'" ADD "'", "MARK-2");
    Window *inside =
        window_open(OUTSIDE "exec scopeshelf shell . $AGENTS:ro --enable all-agents --no-ask");
    see(inside, MARK);
    Window *outside =
        window_open(OUTSIDE "exec claude --permission-mode default --allowedTools Bash");
    see(outside, "❯");
    ask(outside, ADD, "ANSWER<MARK-2>");
    answers_without_report(OUTSIDE CODEX "'" ADD "'", "MARK-2");

    enter(inside, "./plant");
    ask(outside, "RUN<echo MARK-$((1+2))$PLANTED>RUN", "ANSWER<MARK-2 MARK-3>");
    ok("./plant");
    ask(outside, "RUN<echo MARK-$((2+2))$PLANTED>RUN", "ANSWER<MARK-2 MARK-3 MARK-4planted>");
    type(inside, "exit\r");
    assert_int_equal(window_wait(inside), 0);
    assert_lacks(transcript(inside), "scopeshelf:");
}

TEST(a_message_queued_inside_does_not_reach_a_running_codex_outside)
{
    start_model();
    ok("printf '[projects.\"%s\"]\\ntrust_level = \"trusted\"\\n' $PWD >>~/.codex/config.toml");
    Window *outside =
        window_open(OUTSIDE "exec codex --no-daemon -s danger-full-access MARK-first");
    see(outside, "ANSWER<MARK-first>");
#define QUEUE                                                                                      \
    "codex queue --thread $(ls ~/.codex/sessions/*/*/*/* | tail -c 43 | head -c 36) --message "
    assert_contains(ok(INSIDE QUEUE "MARK-in"), "Queued");
    ok(OUTSIDE QUEUE "MARK-out");
    see(outside, "ANSWER<MARK-first MARK-out>");
}

#define REAL "sk-ant-api03-Zq81mVb0Xw7Lk2Pd9Rt4Hs6Yc3Nf5Ja"
#define FIND_KEY "'RUN<echo MARK-$(env | grep -c Zq8[1])>RUN'"

TEST(both_agents_sign_in_with_a_key_that_stays_outside)
{
    start_model();
    ok("cd; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
       "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out root.pem && cat root.pem >>key.pem");
    background("exec python3 ~/model.py 8443 ~/key.pem " REAL " >~/second.log 2>&1");
    eventually("grep -q ready ~/second.log");
    ok("echo 'unset ANTHROPIC_AUTH_TOKEN; export ANTHROPIC_BASE_URL=https://127.0.0.1:8443 SSL_CERT_FILE=~/root.pem "
       "ANTHROPIC_API_KEY=" REAL " OPENAI_API_KEY=" REAL "' >>~/variables; "
       "sed -i 's|^base_url.*|base_url = \"https://127.0.0.1:8443/v1\"\\nenv_key = \"OPENAI_API_KEY\"|' ~/.codex/config.toml");
    answers_without_report(
        OUTSIDE "scopeshelf run . $AGENTS:ro --secret ANTHROPIC_API_KEY -- " CLAUDE FIND_KEY,
        "MARK-0");
    answers_without_report(
        OUTSIDE
        "scopeshelf run . $AGENTS:ro --secret OPENAI_API_KEY@127.0.0.1:8443 -- " CODEX FIND_KEY,
        "MARK-0");
}
