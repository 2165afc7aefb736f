//! gcc's options, and where each one goes.

use crate::args::{Grammar, Table, everyday, row};
use crate::target::Processor;

/// The last stage to run. When several are asked for, the earliest wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    Preprocess,
    CheckSyntax,
    /// The compiled interface of a C++ module, with no object.
    ModuleInterface,
    Assembly,
    Object,
    #[default]
    Link,
}

/// An option that prints something in place of building.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Help,
    Version,
    Machine,
    Multiarch,
    Sysroot,
    SearchDirs,
    FileName,
    LibgccFileName,
    ProgramName,
    MultiDirectory,
    MultiOsDirectory,
    Multilibs,
    CompilerVersion,
    /// Only the outside compiler knows the answer.
    ForCompiler,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Id {
    Stop(Goal),
    Output,
    Language,
    Target,
    WordSize(Processor),
    Sysroot,
    Prefix,
    Specs,
    Verbose,
    DryRun,
    Time,
    SaveTemps,
    Ask(Query),
    /// Passed to the compiler. Other stages may look for it too.
    Compiler,
    /// The same, for the options that share one row and so have no usual name.
    OtherCompiler,
    /// Not in the table. The compiler decides whether it is an option.
    Unknown,
    /// Not in the table, but a spec file tests it.
    FromSpecFile,
    UseLinker,
    CompileStdModule,
    /// `-Wa,` and `-Wl,`, whose commas separate words.
    AssemblerList,
    LinkerList,
    AssemblerWord,
    LinkerWord,
    Library,
    /// Decides something about the link line.
    Link,
    Ignored,
    Unsupported,
}

impl Id {
    pub fn is_for_compiler(self) -> bool {
        matches!(
            self,
            Id::Compiler | Id::OtherCompiler | Id::Unknown | Id::WordSize(_) | Id::Sysroot | Id::Prefix
        )
    }
}

#[rustfmt::skip]
pub const TABLE: Table<Id> = Table { grammar: Grammar::Gcc, rows: &[
    everyday(&["-o FILE", "--output=FILE"], Id::Output, "Write the result to FILE"),
    everyday(&["-c", "--compile"], Id::Stop(Goal::Object), "Stop at object files"),
    everyday(&["-S", "--assemble"], Id::Stop(Goal::Assembly), "Stop at assembly"),
    everyday(&["-E", "--preprocess"], Id::Stop(Goal::Preprocess), "Stop after preprocessing"),
    row(&["-M", "--dependencies"], Id::Stop(Goal::Preprocess), "Print a make rule of the headers used"),
    row(&["-MM", "--user-dependencies"], Id::Stop(Goal::Preprocess), "The same, without system headers"),
    row(&["-fsyntax-only"], Id::Stop(Goal::CheckSyntax), "Only check the source"),
    row(&["--precompile"], Id::Stop(Goal::ModuleInterface), ""),
    row(&["-x LANGUAGE", "--language=LANGUAGE"], Id::Language, "Take the files that follow as c, c++, assembler, ..."),
    everyday(&["--target=TRIPLE", "-target TRIPLE"], Id::Target, "Build for another system, such as arm-none-eabi"),
    everyday(&["-m32"], Id::WordSize(Processor::I386), "Build for i386"),
    row(&["-m16"], Id::WordSize(Processor::I386), "Build 16-bit x86 code"),
    row(&["-m64"], Id::WordSize(Processor::X86_64), "Build for x86-64"),
    row(&["--sysroot=DIR"], Id::Sysroot, "Find headers and libraries under DIR"),
    row(&["-B DIR", "--prefix=DIR"], Id::Prefix, "Look in DIR first for start files and libraries"),
    row(&["-specs=FILE", "--specs=FILE"], Id::Specs, "Apply a gcc spec file, such as nano.specs"),
    everyday(&["-v", "--verbose"], Id::Verbose, "Show each stage's command"),
    everyday(&["--time[=FILE.json]"], Id::Time, "Show where the time went, or write it as a trace"),
    row(&["-###"], Id::DryRun, "Show the commands without running them"),
    row(&["-save-temps[=cwd|obj]", "--save-temps"], Id::SaveTemps, "Keep the intermediate files"),

    everyday(&["-l NAME"], Id::Library, "Link with libNAME"),
    everyday(&["-L DIR", "--library-directory=DIR"], Id::Link, "Search DIR for libraries"),
    everyday(&["-shared", "--shared"], Id::Link, "Make a shared library"),
    everyday(&["-static", "--static"], Id::Link, "Use no shared libraries"),
    row(&["-no-pie", "--no-pie"], Id::Link, "Make a program with fixed addresses"),
    row(&["-pie", "--pie"], Id::Link, "Make a position-independent program (the default for Linux)"),
    row(&["-static-pie", "--static-pie"], Id::Link, "Make one that needs no loader"),
    everyday(&["-nostdlib", "--no-standard-libraries"], Id::Link, "Use no start files and no default libraries"),
    everyday(&["-T SCRIPT"], Id::Link, "Lay out the program by a linker script"),
    row(&["-Ttext=ADDRESS"], Id::Link, "Place .text at ADDRESS"),
    row(&["-Tdata=ADDRESS"], Id::Link, "Place .data at ADDRESS"),
    row(&["-Tbss=ADDRESS"], Id::Link, "Place .bss at ADDRESS"),
    row(&["-e SYMBOL", "--entry=SYMBOL"], Id::Link, "Start at SYMBOL"),
    row(&["-u SYMBOL", "--force-link=SYMBOL"], Id::Link, "Look for SYMBOL in archives, and keep it"),
    row(&["-rdynamic", "-export-dynamic"], Id::Link, "Let libraries see the program's symbols"),
    row(&["-z KEYWORD"], Id::Link, "Pass -z KEYWORD to the linker"),
    row(&["-R DIR"], Id::Link, ""),
    row(&["-h NAME"], Id::Link, ""),
    row(&["-r"], Id::Link, "Make an object for a later link"),
    row(&["-s"], Id::Link, "Leave out symbols and debug information"),
    row(&["-t"], Id::Link, ""),
    row(&["-n"], Id::Link, ""),
    row(&["-N"], Id::Link, ""),
    everyday(&["-nostartfiles"], Id::Link, "Use no start files: the program has its own _start"),
    row(&["-nodefaultlibs"], Id::Link, "Use no default libraries"),
    row(&["-nolibc"], Id::Link, "Use no C library"),
    row(&["-nostdlib++"], Id::Link, ""),
    row(&["-shared-libgcc"], Id::Link, "Link libgcc as a shared library"),
    row(&["-static-libgcc"], Id::Link, "Link libgcc statically"),
    row(&["-static-libstdc++"], Id::Link, "Link libstdc++ statically"),
    row(&["-static-libasan"], Id::Link, ""),
    row(&["-static-libhwasan"], Id::Link, ""),
    row(&["-static-libtsan"], Id::Link, ""),
    row(&["-static-liblsan"], Id::Link, ""),
    row(&["-static-libubsan"], Id::Link, ""),
    everyday(&["-Wl,<OPTIONS>"], Id::LinkerList, "Pass options to the linker (see rcc ld --help)"),
    everyday(&["-Wa,<OPTIONS>"], Id::AssemblerList, "Pass options to the assembler (see rcc as --help)"),
    row(&["-Xlinker WORD", "--for-linker=WORD"], Id::LinkerWord, "Pass one word to the linker"),
    row(&["-Xassembler WORD", "--for-assembler=WORD"], Id::AssemblerWord, "Pass one word to the assembler"),

    row(&["-O<LEVEL>", "--optimize[=LEVEL]"], Id::Compiler, "Have the compiler optimise"),
    row(&["-g<FORMAT>", "--debug[=LEVEL]"], Id::Compiler, "Add debug information, for assembly too"),
    row(&["-I DIR", "--include-directory=DIR"], Id::Compiler, "Search DIR for #include and .include"),
    row(&["-D MACRO", "--define-macro=MACRO"], Id::Compiler, "Define a macro of the preprocessor"),
    row(&["-U MACRO", "--undefine-macro=MACRO"], Id::Compiler, "Undefine one"),
    row(&["-w", "--no-warnings"], Id::Compiler, "Hide warnings"),
    row(&["-MD", "--write-dependencies"], Id::Compiler, "Also write a make rule of the headers used"),
    row(&["-MMD", "--write-user-dependencies"], Id::Compiler, "Also write such a rule, without system headers"),
    row(&["-MF FILE"], Id::Compiler, "Write that rule to FILE"),
    row(&["-aux-info FILE"], Id::Compiler, ""),
    row(&["-MT TARGET"], Id::Compiler, "Name the rule's target"),
    row(&["-MQ TARGET"], Id::Compiler, ""),
    row(&["-f<FEATURE>"], Id::Compiler, "A feature of the compiler, such as -fPIC"),
    row(&["-m<SETTING>"], Id::Compiler, "A processor setting, such as -mcpu=cortex-m3"),
    row(&["-W<WARNING>"], Id::Compiler, "A warning of the compiler, such as -Wall"),
    row(&["-p", "--profile"], Id::Compiler, ""),
    row(&["-pg"], Id::Compiler, "Build for gprof"),
    row(&["-pthread"], Id::Compiler, "Build for POSIX threads"),
    row(&["-coverage", "--coverage"], Id::Compiler, "Build for gcov"),
    row(&["-nostdinc", "--no-standard-includes"], Id::Compiler, "Search no standard folders for headers"),
    row(&["-stdlib=LIBRARY"], Id::Compiler, ""),
    row(&["-dumpdir PREFIX", "--dumpdir=PREFIX"], Id::Compiler, ""),
    row(&["-dumpbase NAME", "--dumpbase=NAME"], Id::Compiler, ""),
    row(&["-dumpbase-ext SUFFIX", "--dumpbase-ext=SUFFIX"], Id::Compiler, ""),
    row(&["--compile-std-module"], Id::CompileStdModule, ""),
    row(&["-fmodule-only"], Id::Stop(Goal::ModuleInterface), ""),
    row(&["-fmodule-header[=KIND]"], Id::Stop(Goal::ModuleInterface), ""),
    row(&["-std=<STANDARD>", "--std=STANDARD"], Id::Compiler, ""),
    row(&["--param=SETTING"], Id::Compiler, ""),
    // No other stage looks at the rest, so they need no row each.
    row(&[
        "-ansi", "--ansi", "-pedantic", "--pedantic", "-pedantic-errors", "--pedantic-errors", "--all-warnings",
        "--extra-warnings", "-MP", "-MG", "--print-missing-file-dependencies", "-MJ FILE", "-Mmodules", "-Mno-modules",
        "-A ASSERTION", "--assert=ASSERTION", "-C", "--comments", "-CC", "--comments-in-macros", "-H", "--trace-includes",
        "-P", "--no-line-commands", "-Q", "-Qn", "-Qy", "-F DIR", "-d<LETTERS>", "--dump=LETTERS", "-undef", "-remap",
        "-posix", "-trigraphs", "--trigraphs", "-traditional", "--traditional", "-traditional-cpp", "--traditional-cpp",
        "-nostdinc++", "-cpp", "-nocpp", "-include FILE", "--include=FILE", "-imacros FILE", "--imacros=FILE",
        "-isystem DIR", "-iquote DIR", "-idirafter DIR", "--include-directory-after=DIR", "--include-barrier",
        "-iprefix PREFIX", "--include-prefix=PREFIX", "-iwithprefix DIR", "--include-with-prefix=DIR",
        "--include-with-prefix-after=DIR", "-iwithprefixbefore DIR", "--include-with-prefix-before=DIR", "-isysroot DIR",
        "-imultilib DIR", "-imultiarch DIR", "-iplugindir=<DIR>", "-Xpreprocessor WORD",
        "-wrapper PROGRAM", "-no-canonical-prefixes", "--no-canonical-prefixes", "-no-integrated-cpp",
        "--no-integrated-cpp", "--no-sysroot-suffix", "-time[=FILE]", "--embed-dir=DIR",
        "--embed-directory=DIR", "--output-pch=FILE",
    ], Id::OtherCompiler, ""),
    // clang's own.
    row(&[
        "-Xclang WORD", "-mllvm WORD", "-include-pch FILE", "-Qunused-arguments", "-nobuiltininc", "-nostdlibinc",
        "-resource-dir=DIR", "--gcc-toolchain=DIR", "--gcc-install-dir=DIR", "-Rpass<REMARK>", "--config=FILE",
        "-rtlib=<LIBRARY>", "--rtlib=LIBRARY", "-unwindlib=<LIBRARY>", "--unwindlib=LIBRARY", "-isystem-after DIR",
        "-ivfsoverlay FILE", "--serialize-diagnostics=FILE", "-serialize-diagnostics FILE", "-Xanalyzer WORD",
        "-stdlib++-isystem DIR", "-cxx-isystem DIR", "-no-integrated-as", "-integrated-as",
    ], Id::OtherCompiler, ""),

    row(&["--version"], Id::Ask(Query::Version), "Print the version"),
    everyday(&["--help"], Id::Ask(Query::Help), "Print the everyday options; with -v, the others too"),
    row(&["-dumpmachine"], Id::Ask(Query::Machine), "Print the target's triple"),
    row(&["-print-multiarch", "--print-multiarch"], Id::Ask(Query::Multiarch), ""),
    row(&["-print-sysroot", "--print-sysroot"], Id::Ask(Query::Sysroot), ""),
    row(&["-print-search-dirs", "--print-search-dirs"], Id::Ask(Query::SearchDirs), "Print where libraries are searched"),
    row(&["-print-file-name=NAME", "--print-file-name=NAME"], Id::Ask(Query::FileName), "Print the path of a library or start file"),
    row(&["-print-libgcc-file-name", "--print-libgcc-file-name"], Id::Ask(Query::LibgccFileName), "Print the path of libgcc.a"),
    row(&["-print-prog-name=NAME", "--print-prog-name=NAME"], Id::Ask(Query::ProgramName), "Print the path of as, ld or a part of the compiler"),
    row(&["-print-multi-directory", "--print-multi-directory"], Id::Ask(Query::MultiDirectory), "Print which build of the libraries the options choose"),
    row(&["-print-multi-os-directory", "--print-multi-os-directory"], Id::Ask(Query::MultiOsDirectory), ""),
    row(&["-dumpversion", "-dumpfullversion"], Id::Ask(Query::CompilerVersion), "Print the outside compiler's version"),
    row(&["-print-multi-lib", "--print-multi-lib"], Id::Ask(Query::Multilibs), ""),
    row(&[
        "-dumpspecs", "-print-sysroot-headers-suffix", "--print-sysroot-headers-suffix", "-print-resource-dir",
        "--print-resource-dir", "--help=<CLASS>", "--target-help", "--completion=<START>", "-print-<NAME>",
        "--print-<NAME>",
    ], Id::Ask(Query::ForCompiler), ""),

    // Stages always share a pipe, and rcc's linker always links.
    row(&["-pipe", "--pipe", "-pass-exit-codes", "--pass-exit-codes", "--ld-path=<LINKER>"], Id::Ignored, ""),
    row(&["-fuse-ld=<LINKER>"], Id::UseLinker, ""),
    row(&["-fuse-linker-plugin", "-fno-use-linker-plugin"], Id::Ignored, ""),
    row(&["-mx32", "-mbig-endian", "-mbe8", "-mbe32", "-emit-llvm", "-symbolic", "--symbolic", "-truncate FILE"], Id::Unsupported, ""),
    row(&["-mandroid", "-mbionic", "-muclibc", "-gvms<LEVEL>", "-gxcoff<LEVEL>"], Id::Unsupported, ""),
]};
