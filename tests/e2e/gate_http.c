/* The gate's HTTP proxy with servers and clients that bend the protocol. */
#include "tests/support/fixtures.h"

#define HOSTS ". --allow-host api.example.test --allow-host api.example.test:7002"

/* Writes a file for each reply. The server closes after one whose name ends in "close". */
static const char odd_replies[] =
    "ok, length, chunked = 'HTTP/1.1 200 OK\\r\\n', 'Content-Length: 3\\r\\n', 'Transfer-Encoding: chunked\\r\\n'\n"
    "body, chunks = length + '\\r\\nabc', '\\r\\n3\\r\\nabc\\r\\n0\\r\\n\\r\\n'\n"
    "for name, reply in dict(\n"
    "    folded=ok + 'X-A: a\\r\\n\\tb\\r\\n' + body,\n"
    "    space=ok + 'X-A : a\\r\\n' + body,\n"
    "    name=ok + 'X(\\xe4): \\x01\\xff\\r\\n: a\\r\\n' + body,\n"
    "    bare_cr=ok + 'X-A: a\\rb\\r\\n' + body,\n"
    "    bare_lf=(ok + body).replace('\\r', ''),\n"
    "    many=ok + 'X-A: a\\r\\n' * 300 + body,\n"
    "    long=ok + 'X-A: ' + 'a' * 70000 + '\\r\\n' + body,\n"
    "    huge=ok + ('X-A: ' + 'a' * 990 + '\\r\\n') * 290 + body,\n"
    "    no_reason='HTTP/1.1 200\\r\\n' + body,\n"
    "    spaces='HTTP/1.1  200  OK\\r\\n' + body,\n"
    "    old_keep_alive='HTTP/1.0 200 OK\\r\\nConnection: keep-alive\\r\\nX-A : a\\r\\n' + body,\n"
    "    two_lengths=ok + length + body,\n"
    "    length_list=ok + 'Content-Length: 3, 3\\r\\n\\r\\nabc',\n"
    "    length_and_chunks=ok + 'Content-Length: 99\\r\\n' + chunked + chunks,\n"
    "    identity_close=ok + 'Transfer-Encoding: identity\\r\\n' + body,\n"
    "    two_codings=ok + 'Transfer-Encoding: identity, chunked\\r\\n' + chunks,\n"
    "    chunks_lf=ok + chunked + chunks.replace('\\r', ''),\n"
    "    chunk_zeros=ok + chunked + chunks.replace('3', '0' * 15 + '3'),\n"
    "    chunk_extension=ok + chunked + chunks.replace('3', '3 ;' + 'a' * 5000),\n"
    "    trailer=ok + chunked + chunks[:-2] + 'X-A : a\\n' * 9000 + '\\n',\n"
    "    interim='HTTP/1.1 103 Hints\\r\\nX-A : a\\r\\n\\r\\nHTTP/1.1 100\\n\\n' + ok + body,\n"
    "    stray=ok + body + '\\r\\n',\n"
    "    excess=ok + body + ok + length + '\\r\\nbad',\n"
    "    no_content='HTTP/1.1 204 None\\r\\nX-A : a\\r\\n\\r\\n',\n"
    "    no_length_close=ok + 'X-A : a\\r\\n\\r\\nabc',\n"
    "    cut_head_close=ok + 'X-A: a\\r\\n',\n"
    ").items(): open('odd_' + name, 'w', encoding='latin1', newline='').write(reply)\n";

LINUX_TEST(every_reply_that_curl_takes_directly_passes_and_leaves_the_next_request_alone)
{
    start_hosts();
    put("odd.py", odd_replies);
    ok("cd ~/www && python3 ~/odd.py && ls odd_* >~/project/names");
    put("project/fetch",
        "for name in $(cat names); do echo $name; curl -sS -m 10 -w ' %{http_code} %{exitcode}\\n' "
        "http://api.example.test:7002/$name http://api.example.test/; done 2>&1\n");
    autofree char *direct = xstrdup(ok("sh fetch"));
    assert_lacks(direct, "curl:");
    assert_contains(direct, "odd_folded\nabc 200 0\nhello api.example.test\n 200 0\n");
    assert_string_equal(allowed(HOSTS, "sh fetch"), direct);
}

LINUX_TEST(a_stray_line_end_after_a_body_starts_no_request)
{
    start_hosts();
    put("www/fine", "\r\nHTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc");
    put("project/stray.py",
        "import http.client, os, socket\n"
        "s = socket.create_connection(os.environ['HTTP_PROXY'][7:].split(':'))\n"
        "for stray in b'\\r\\n', b'\\n', b'\\r\\n\\r\\n', b'':\n"
        "    s.sendall(b'POST http://api.example.test:7002/fine HTTP/1.1\\r\\nContent-Length: 1\\r\\n\\r\\na' + stray)\n"
        "    reply = http.client.HTTPResponse(s); reply.begin(); print(reply.status, reply.read().decode())\n");
    assert_string_equal(allowed(HOSTS, "python3 stray.py"), "200 abc\n200 abc\n200 abc\n200 abc\n");
}
