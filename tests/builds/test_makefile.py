import pytest
from scaffold import MAIN, lay_out, snapshot

from porter.builds import find_programs
from porter.builds.make_shell import only_looks


def names(program):
    return [unit.path.name for unit in program.units]


def test_reads_nvcc_flags_and_sources_in_sibling_folders(tmp_path):
    makefile = r"""
FLAGS = -std=c++20 -I../shared,include -DA=1,B -D C -DGONE -UGONE -DTEXT='"a, b"' \
        -Xcompiler -Wall,-fopenmp -gencode arch=compute_80,code=sm_80 -include config.h -rdc=true -lineinfo
app: main.o host.o table.o util.o
	nvcc $^ -o $@ -L/opt/lib -lcublas -l m
main.o: main.cu
	@echo compiling main.cu -o main.o
	nvcc $(FLAGS) -c $< -o $@
host.o: host.cpp
	ccache nvcc -c $< -x cu
table.o: table.c
	gcc -c $<
util.o: ../shared/util.cpp
	g++ -c $< -o $@
"""
    sources = ["app/main.cu", "app/host.cpp", "app/table.c", "app/unused.cu", "app/include/config.h"]
    lay_out(tmp_path, {"app/Makefile": makefile, "shared/util.cpp": "", **dict.fromkeys(sources, "")})
    (program,) = find_programs(tmp_path / "app", defines=["A=2"]).programs
    assert [(unit.path.name, unit.language) for unit in program.units] == [
        ("main.cu", "cuda"),
        ("host.cpp", "cuda"),
        ("table.c", "c"),
        ("util.cpp", "c++"),
    ]
    main = program.units[0]
    assert main.include_dirs == (tmp_path / "shared", tmp_path / "app/include")
    assert main.defines == ("A=2", "B", "C", 'TEXT="a, b"')
    assert (main.forced_includes, main.standard) == ((tmp_path / "app/include/config.h",), "c++20")
    assert (program.name, program.libraries) == ("app", ("cublas", "m"))
    assert program.openmp and program.relocatable_device_code


def test_follows_archives_and_recursion_to_several_executables(tmp_path):
    files = {
        "Makefile": "all:\n\t$(MAKE) -C lib\n\tnvcc a.cu -Llib -lshared -o a\n\tcd b && nvcc *.cu\n",
        "lib/Makefile": "libshared.a: s.cu\n\tnvcc -c s.cu\n\tar rcs $@ s.o\n",
    }
    lay_out(tmp_path, {**files, "lib/s.cu": "", "a.cu": MAIN, "b/b.cu": MAIN, "b/c.cu": ""})
    first, second = find_programs(tmp_path).programs
    assert (first.name, names(first), first.libraries) == ("a", ["a.cu", "s.cu"], ())
    assert (second.name, names(second), second.root) == ("b", ["b.cu", "c.cu"], tmp_path / "b")


def test_reading_changes_nothing_and_says_what_it_left_out(tmp_path):
    makefile = """
NVCC := $(shell which no-such-nvcc 2>/dev/null)
SOURCES := $(shell find . -name '*.cu' | sort)
STAMP := $(shell touch stamp)
app: $(SOURCES)
	+touch forced
	$(NVCC) -O2 -DKEPT $^ -o $@
deps.d: a.cu
	echo rewritten > $@
-include deps.d
"""
    lay_out(tmp_path, {"Makefile": makefile, "a.cu": MAIN, "src/b.cu": "", "deps.d": "# mine\n"})
    before = snapshot(tmp_path)
    build = find_programs(tmp_path)
    assert snapshot(tmp_path) == before
    assert (names(build.programs[0]), build.programs[0].units[0].defines) == (["a.cu", "b.cu"], ("KEPT",))
    assert "touch stamp" in build.notes[0]


@pytest.mark.parametrize(
    ("makefile", "cause"),
    [
        ("include absent.mk\n", "dry run of it failed"),
        ("all:\n\t@echo help\n", "compiles nothing"),
        ("all:\n\tnvcc generated.cu\n", "doesn't exist"),
        ("$(file >written,text)\nall:\n\tnvcc a.cu\n", "could write files"),
    ],
)
def test_an_unusable_makefile_gives_way_to_the_sources_with_a_note(tmp_path, makefile, cause):
    build = find_programs(lay_out(tmp_path, {"Makefile": makefile, "a.cu": MAIN}))
    assert (build.origin, names(build.programs[0])) == ("sources", ["a.cu"])
    assert cause in build.notes[0]
    assert set(snapshot(tmp_path)) == {"Makefile", "a.cu"}


@pytest.mark.parametrize("ported", [["main.cu"], ["main.hip"], ["main.cu", "main.cu.hip"]])
def test_a_port_may_keep_the_makefile_of_its_original(tmp_path, ported):
    makefile = "main: main.o\n\tnvcc main.o -o main\n%.o: %.cu\n\tnvcc -DN=4 -c $< -o $@\n"
    lay_out(tmp_path, {"Makefile": makefile, **dict.fromkeys(ported, MAIN)})
    (unit,) = find_programs(tmp_path, dialect="hip").programs[0].units
    assert (unit.path.name, unit.language, unit.defines) == (ported[-1], "hip", ("N=4",))


def test_hipcc_reads_cpp_as_hip_and_the_toolkit_is_not_the_users(tmp_path):
    makefile = (
        "main:\n\t/opt/rocm/bin/hipcc -D__HIP_PLATFORM_AMD__ -Irocm --offload-arch=gfx90a a.cpp -o $@\n"
    )
    lay_out(tmp_path, {"Makefile": makefile, "a.cpp": MAIN, "rocm/hip/hip_runtime.h": ""})
    (unit,) = find_programs(tmp_path, dialect="hip").programs[0].units
    assert (unit.language, unit.include_dirs, unit.defines) == ("hip", (), ())


def test_each_subfolder_of_a_tree_is_read_by_its_own_makefile(tmp_path):
    for name in "ab":
        lay_out(tmp_path / name, {"Makefile": f"main:\n\tnvcc -D{name} m.cu -o main\n", "m.cu": MAIN})
    programs = find_programs(tmp_path).programs
    assert [(p.name, p.units[0].defines) for p in programs] == [("a-main", ("a",)), ("b-main", ("b",))]


@pytest.mark.parametrize("line", ["pwd", "uname -s | tr A-Z a-z", "ls src/*.cu 2>/dev/null", "cd a && make"])
def test_commands_that_only_look_are_run(line):
    assert only_looks(line)


@pytest.mark.parametrize(
    "line", ["mkdir obj", "echo x > f", "find . -delete", "sort -o f", "echo $(date)", "pwd; ./configure"]
)
def test_other_commands_are_not(line):
    assert not only_looks(line)


def test_a_file_is_taken_alone_with_a_note_on_its_makefile(tmp_path):
    lay_out(tmp_path, {"Makefile": "a:\n\tnvcc -DN a.cu\n", "a.cu": MAIN, "b.cu": MAIN})
    assert "name the folder" in find_programs(tmp_path / "a.cu").notes[0]
    assert find_programs(tmp_path / "b.cu").notes == ()
