/*
 * Sockets. A rule on a file does not stop connect(2), and a bare network* would open all
 * of them.
 */
#include "wrapper/seatbelt/writer.h"

static void write_socket_rule(Writer *writer, const char *start, const char *filter,
                              const char *path)
{
    buffer_printf(&writer->text, "(allow %s unix-socket ", start);
    write_filter(writer, filter, path);
    buffer_add(&writer->text, "))\n");
}

static void write_local_sockets(Writer *writer)
{
    const Scope *scope = writer->scope;
    write_heading(writer, "Unix sockets: the sandbox's own, and those of features.");
    EACH(rule, &scope->rules) {
        const Verdict verdict = scope_decide(scope, rule->path);
        if (rule->purpose == PURPOSE_TEMP && rule->zone == ZONE_PRIVATE && verdict.rule == rule) {
            write_socket_rule(writer, "network-bind network-inbound (local", "subpath", rule->path);
            write_socket_rule(writer, "network-outbound (remote", "subpath", rule->path);
        }
        if (rule->purpose == PURPOSE_SERVICE && rule->zone == ZONE_READ_ONLY &&
            zone_is_readable(verdict.zone))
            write_socket_rule(writer, "network-outbound (remote", "literal", rule->path);
    }
}

/* Seatbelt's "localhost" is every address of this Mac. */
static void write_ports(Writer *writer)
{
    const Scope *scope = writer->scope;
    write_heading(writer, "Single ports on the Mac's one loopback; the first is the gate's.");
    buffer_printf(&writer->text, "(allow network-outbound (remote tcp \"localhost:%u\"))\n",
                  scope->gate_port);
    EACH(port, &scope->filter.published)
        buffer_printf(&writer->text,
                      "(allow network-bind network-inbound (local tcp \"localhost:%u\"))\n"
                      "(allow network-outbound (remote tcp \"localhost:%u\"))\n",
                      *port, *port);
    EACH(port, &scope->filter.host_ports)
        buffer_printf(&writer->text, "(allow network-outbound (remote tcp \"localhost:%u\"))\n",
                      *port);
}

void write_network(Writer *writer)
{
    write_local_sockets(writer);
    if (writer->scope->network == NETWORK_FILTER)
        write_ports(writer);
}
