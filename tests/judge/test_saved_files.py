"""Lists, sources and tiling files as people save them."""

import pytest

LIST = '# 第一批\nmy cases/加法.sh\n\nplain.sh -- "two words" {stem}\nplain.sh --chdir "my cases"\n'


@pytest.mark.parametrize(
    "saved",
    [
        LIST.encode(),
        LIST.replace("\n", "\r\n").encode("utf-8-sig"),
        LIST.replace("\n", "\r").encode("gbk"),
        LIST.replace("\n", " \t\u3000\r\n").encode("utf-16"),
        LIST.replace("/", "\\").replace("\nplain", "\n  .\\plain").rstrip().encode(),
        LIST.replace("my cases/加法.sh", '"my cases\\加法.sh"').replace("\n\n", '\n""\n').encode(),
    ],
    ids=range(6),
)
def test_a_list(desk, saved):
    desk.script("my cases/加法.sh", "echo sum")
    desk.script("plain.sh", 'printf "%s|" "${PWD##*/}" "$@"')
    records = desk.judge("--list", desk.write("my list.txt", saved), code=0)
    assert {name: record["stdout"] for name, record in records.items()} == {
        "my cases/加法.sh": "sum\n",
        "plain.sh -- 'two words' '{stem}'": "my 算子|two words|plain|",
        "plain.sh --chdir 'my cases'": "my cases|",
    }


def test_a_listed_file_that_is_missing_is_one_invalid_case(desk):
    records = desk.judge("--list", desk.write("list", f"gone.asc\n{desk.script('a.sh', '')}"), code=1)
    assert {name: record["verdict"] for name, record in records.items()} == {"gone.asc": "invalid", "a.sh": "clean"}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_a_header_in_utf_16_is_named(desk, encoding):
    desk.write("code.h", "#pragma once\r\nconstexpr int kCode = 0;\r\n".encode(encoding))
    desk.write("a.cpp", '#include "code.h"\nint main() { return kCode; }')
    desk.environment["ASCRIG_CXX"] = "g++"  # clang says so itself
    assert "code.h:1: error: this file is in UTF-16" in desk.run("run", "a.cpp", code=2).stderr


def test_a_host_tiling_header_in_utf_16_gives_the_types(desk):
    fields = "BEGIN_TILING_DATA_DEF(Mine)\r\nTILING_DATA_FIELD_DEF(float, scale);\r\nEND_TILING_DATA_DEF;"
    desk.write("op_host/mine_tiling.h", fields.encode("utf-16"))
    body = 'GET_TILING_DATA(data, tiling); AscendC::printf("%f\\n", data.scale / 2);'
    source = f'#include "kernel_operator.h"\n__global__ __vector__ void mine(GM_ADDR tiling) {{ {body} }}'
    done = desk.run("launch", desk.write("op_kernel/a.cpp", source), "--blocks=1", "--tiling=Mine:scale=3", code=0)
    assert float(done.stdout) == 1.5


def test_a_gbk_comment_that_swallows_the_next_line_is_named(desk):
    source = "int main() {\n  int code = 1;  // 幸運\n%s  code = 0;\n  return code;\n}\n"
    assert "運".encode("gbk").endswith(b"\\")
    desk.write("a.cpp", (source % "").encode("gbk"))
    assert "a.cpp:2: error: in GBK this comment ends in" in desk.run("run", "a.cpp", code=2).stderr
    desk.run("run", desk.write("a.cpp", (source % "\n").encode("gbk")), code=0)


@pytest.mark.parametrize("encoding", ["ascii", "utf-16"])
def test_tiling_data_as_text_is_named(desk, encoding):
    desk.write("tiling.txt", "length=16384\r\ntiles=8\r\n".encode(encoding))
    done = desk.run("launch", desk.write("a.asc", ""), "--blocks", "1", "--tiling", "tiling.txt", code=2)
    assert "tiling.txt is text, not the bytes of a struct" in done.stderr
