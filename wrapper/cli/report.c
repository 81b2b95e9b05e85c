#include "wrapper/cli/report.h"

#include "banner/banner.h"
#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/names.h"

enum {
    PATH_COLUMN = 14,
    REASON_COLUMN = 44,
    MAX_SUMMED_UP = 10
};

static void add_grants(const Scope *scope, Banner *banner)
{
    bool workspace_added = false;
    bool workspace_granted = false;
    if (scope->workspace != NULL && zone_is_writable(scope_decide(scope, scope->workspace).zone))
        list_take(&banner->writable, path_abbreviate(scope->workspace, scope->home));
    EACH(rule, &scope->rules) {
        autofree char *shown = path_abbreviate(rule->path, scope->home);
        const Zone zone = scope_decide(scope, rule->path).zone;
        const bool granted = rule->purpose == PURPOSE_GRANT && rule->origin.layer != LAYER_BUILT_IN;
        if ((granted || rule->purpose == PURPOSE_WORKSPACE || rule->purpose == PURPOSE_TEMP ||
             rule->purpose == PURPOSE_WORKTREE) &&
            rule->zone != ZONE_UNBLOCKED && zone_is_readable(zone))
            list_add_new(zone_is_writable(zone) ? &banner->writable : &banner->read_only, shown);
        if (granted && rule->origin.layer == LAYER_LIVE)
            banner_remark(banner, _("Allowed since the start:"), TONE_WARNING, shown);
        if (rule->purpose == PURPOSE_BLOCK && zone == ZONE_BLOCKED && rule->pattern == NULL)
            banner_remark(banner, _("Blocked:"), TONE_CALM, shown);
        workspace_added |= rule->purpose == PURPOSE_WORKSPACE && rule->zone == ZONE_WRITABLE;
        workspace_granted |=
            granted && rule->zone == ZONE_WRITABLE && text_equal(rule->path, scope->workspace);
    }
    EACH(pattern, &scope->patterns)
        banner_remark(banner, _("Blocked:"), TONE_CALM, pattern->text);
    if (workspace_added && !workspace_granted)
        banner->added_workspace = path_abbreviate(scope->workspace, scope->home);
}

static void add_ports(Banner *banner, const char *label, const Ports *ports)
{
    EACH(port, ports) {
        autofree char *number = xasprintf("%u", *port);
        banner_remark(banner, label, TONE_CALM, number);
    }
}

static void add_limits(Banner *banner, const Caps *caps)
{
    const char *label = caps->polled ? _("Limits, held by polling:") : _("Limits:");
    autofree char *size = text_from_size(caps->memory);
    autofree char *memory = xasprintf(_("%s of memory"), size);
    autofree char *processes = xasprintf(_("%ju processes"), (uintmax_t)caps->processes);
    if (caps->memory != 0)
        banner_remark(banner, label, TONE_CALM, memory);
    if (caps->processes != 0)
        banner_remark(banner, label, TONE_CALM, processes);
}

static const char *hint_label(NoticeKind kind)
{
    if (kind == NOTICE_REAL_KEY || kind == NOTICE_KEY_IN_FILE)
        return _("To keep it outside:");
    return kind == NOTICE_HARD_LINKS ? _("To separate it:") : _("To grant that:");
}

static Banner make_banner(const Scope *scope, bool with_declined)
{
    static const BannerNetwork networks[] = {
        [NETWORK_OPEN] = BANNER_NETWORK_OPEN,
        [NETWORK_FILTER] = BANNER_NETWORK_FILTER,
        [NETWORK_OFF] = BANNER_NETWORK_OFF,
    };
    Banner banner = {.label = scope->label,
                     .shell = path_name(scope->shell),
                     .network = networks[scope->network]};
    add_grants(scope, &banner);
    banner.hosts = host_rules_format(&scope->filter.allow);
    if (banner.hosts.count == 0)
        list_add(&banner.hosts, _("no host yet"));
    for (size_t i = 0; i < scope->filter.allow.count; i++)
        if (scope->filter.allow.items[i].origin.layer == LAYER_LIVE)
            banner_remark(&banner, _("Allowed since the start:"), TONE_WARNING,
                          banner.hosts.items[i]);
    autolist denied = host_rules_format(&scope->filter.deny);
    EACH(host, &denied)
        banner_remark(&banner, _("But not to:"), TONE_CALM, *host);
    add_ports(&banner, _("Published ports:"), &scope->filter.published);
    add_ports(&banner, _("Ports of this machine:"), &scope->filter.host_ports);
    add_limits(&banner, &scope->limits);
    EACH(secret, &scope->secrets) {
        autofree char *hosts = secret_hosts(secret);
        autofree char *item = xasprintf("%s (%s)", secret->name, hosts);
        banner_remark(&banner, _("Keys kept outside:"), TONE_CALM, item);
    }
    EACH(notice, &scope->notices) {
        if (notice->kind == NOTICE_LEFT_OUT && !with_declined)
            continue;
        autofree char *subject = path_abbreviate(notice->subject, scope->home);
        banner_remark(&banner, translate(notice_names[notice->kind].text),
                      notice_is_warning(notice->kind) ? TONE_WARNING : TONE_CALM, subject);
        const char *hint = notice_hint(notice->kind, notice->subject);
        if (hint != NULL)
            banner_remark(&banner, hint_label(notice->kind), TONE_CALM, hint);
    }
    return banner;
}

void report_banner(const Scope *scope)
{
    AUTO(banner_free) Banner banner = make_banner(scope, false);
    Page page = page_for(stderr);
    banner_render(&banner, &page);
    page_print(&page, stderr);
}

/* Most built-in blocks name things that this machine does not have. */
static bool is_worth_showing(const Scope *scope, const Rule *rule)
{
    const bool absent = rule->file_id.kind == KIND_MISSING && layer_is_preset(rule->origin.layer);
    const Verdict verdict = scope_decide(scope, rule->path);
    return (verdict.rule == rule || verdict.pending == rule) &&
           (!absent || rule->zone == ZONE_PRIVATE);
}

static void add_rule(Page *page, const Scope *scope, const Rule *rule)
{
    autofree char *path = path_abbreviate(rule->path, scope->home);
    autofree char *origin = origin_describe(rule->origin, scope->home);
    autofree char *reason =
        xasprintf("%s; %s", translate(purpose_names[rule->purpose].text), origin);
    page_tab(page, MARGIN);
    page_words(page, TONE_STRONG, MARGIN, translate(zone_names[rule->zone].text));
    page_tab(page, PATH_COLUMN);
    page_items(page, PATH_COLUMN, &(List){&path, 1});
    page_tab(page, REASON_COLUMN);
    page_words(page, TONE_PLAIN, REASON_COLUMN, reason);
    page_end_line(page);
    if (rule->kept_in == NULL)
        return;
    autofree char *place = path_abbreviate(rule->kept_in, scope->home);
    autofree char *line = xasprintf(_("its writes are kept in %s"), place);
    page_line(page, TONE_CALM, PATH_COLUMN + 2, line);
}

static void add_all_rules(Page *page, const Scope *scope)
{
    static const Zone order[] = {ZONE_WRITABLE,  ZONE_PRIVATE, ZONE_PROTECTED,
                                 ZONE_READ_ONLY, ZONE_BLOCKED, ZONE_INVISIBLE};
    banner_row(page, _("Variables:"), TONE_CALM, &scope->variables);
    page_end_line(page);
    page_line(page, TONE_STRONG, 0,
              _("Rules (a block always holds; otherwise the longest path decides)"));
    for (size_t i = 0; i < COUNT(order); i++)
        EACH(rule, &scope->rules)
            if (rule->zone == order[i] && is_worth_showing(scope, rule))
                add_rule(page, scope, rule);
}

/* These are the paths that look writable, but keep the sandbox's writes to themselves. */
static void add_summary(Page *page, const Scope *scope)
{
    autolist paths = {0};
    size_t count = 0;
    EACH(rule, &scope->rules)
        if (rule->kept_in != NULL && is_worth_showing(scope, rule) && count++ < MAX_SUMMED_UP)
            list_take(&paths, path_abbreviate(rule->path, scope->home));
    if (count > MAX_SUMMED_UP)
        list_add(&paths, "...");
    banner_row(page, _("Private:"), TONE_CALM, &paths);
    page_line(page, TONE_PLAIN, 0, _("Every rule and variable: scopeshelf scope --verbose"));
}

void report_scope(const Scope *scope, bool in_full)
{
    AUTO(banner_free) Banner banner = make_banner(scope, true);
    autofree char *folder = path_abbreviate(scope->folder, scope->home);
    autofree char *title =
        xasprintf(_("Sandbox %s (%s), starting in %s"), scope->label, scope->shell, folder);
    Page page = page_for(stdout);
    page_line(&page, TONE_STRONG, 0, title);
    banner_render_facts(&banner, &page);
    if (scope->network == NETWORK_OPEN)
        page_line(&page, TONE_CALM, MARGIN, _("Network: open"));
    (in_full ? add_all_rules : add_summary)(&page, scope);
    page_print(&page, stdout);
}

void report_project_change(const Machine *machine, const Project *project)
{
    autofree char *reason = project_describe_reason(machine, project);
    autolist lines = project_describe_change(project);
    say("%s:", reason);
    Page page = page_for(stderr);
    EACH(line, &lines)
        page_line(&page, **line == '+' ? TONE_WARNING : TONE_CALM, MARGIN, *line);
    if (lines.count == 0)
        page_line(&page, TONE_PLAIN, MARGIN, _("No setting differs."));
    page_print(&page, stderr);
}

void report_warnings(const Scope *scope)
{
    EACH(notice, &scope->notices) {
        autofree char *path = path_abbreviate(notice->subject, scope->home);
        const char *text = translate(notice_names[notice->kind].text);
        if (notice->kind == NOTICE_TRACKED || notice->kind == NOTICE_UNTRUSTED_ROOTS)
            say("%s %s", text, path);
        if (notice->kind == NOTICE_HARD_LINKS || notice->kind == NOTICE_WITHHELD ||
            notice->kind == NOTICE_KEY_IN_FILE)
            say("%s %s. %s %s", text, path, hint_label(notice->kind),
                notice_hint(notice->kind, notice->subject));
    }
}

void report_json(const cJSON *json)
{
    autofree char *text = json_format(json);
    autofree char *escaped = text_escape_json(text);
    fputs(escaped, stdout);
}
