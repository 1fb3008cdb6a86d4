//! One snapshot for each diagnostic code. A new code needs a folder of its name in `tests/diagnostics`.

use spine_core::diagnostic::Code;
use spine_project::{Loader, Style, check};

use crate::support;

#[test]
fn every_code_reads_as_its_snapshot() {
    for code in Code::ALL {
        let base = support::root().join("tests/diagnostics");
        assert!(
            base.join(code.name()).is_dir(),
            "add tests/diagnostics/{}/, with files that give the code",
            code.name()
        );
        let compilation = check(Loader::new(&base), &[code.name().into()], &[]);
        let rendered = compilation.render(Style::Plain);
        let is_alone = compilation.diagnostics.iter().all(|found| found.code == *code);
        assert!(is_alone && !rendered.is_empty(), "the files should give `{}` alone:\n{rendered}", code.name());
        insta::with_settings!({snapshot_path => "../diagnostics", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(code.name(), rendered);
        });
    }
}
