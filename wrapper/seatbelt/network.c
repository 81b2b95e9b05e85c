/* Socket rules. File rules do not stop connect(2), and a bare network* would open all sockets. */
#include "wrapper/seatbelt/writer.h"

#define LISTEN "network-bind network-inbound (local"
#define CONNECT "network-outbound (remote"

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
            write_socket_rule(writer, LISTEN, "subpath", rule->path);
            write_socket_rule(writer, CONNECT, "subpath", rule->path);
        }
        if (rule->purpose == PURPOSE_SERVICE && rule->zone == ZONE_READ_ONLY &&
            zone_is_readable(verdict.zone))
            write_socket_rule(writer, CONNECT, "literal", rule->path);
    }
}

/* Seatbelt's "localhost" is every address of this Mac. */
static void write_port_rule(Writer *writer, const char *start, unsigned port)
{
    buffer_printf(&writer->text, "(allow %s tcp \"localhost:%u\"))\n", start, port);
}

static void write_ports(Writer *writer)
{
    const Scope *scope = writer->scope;
    write_heading(writer, "Single ports on the Mac's one loopback; the first is the gate's.");
    write_port_rule(writer, CONNECT, scope->gate_port);
    EACH(port, &scope->filter.published) {
        write_port_rule(writer, LISTEN, *port);
        write_port_rule(writer, CONNECT, *port);
    }
    EACH(port, &scope->filter.host_ports)
        write_port_rule(writer, CONNECT, *port);
}

void write_network(Writer *writer)
{
    write_local_sockets(writer);
    if (writer->scope->network == NETWORK_FILTER)
        write_ports(writer);
}
