//! Both engines give the answers that the workload script worked out on its own.

use spine_dmn::workloads;
use spine_runtime::load::Table;

macro_rules! agrees {
    ($name:ident) => {
        #[test]
        fn $name() {
            let name = stringify!($name);
            let loaded = Table::load(workloads::path(name, "dmn.yaml")).unwrap();
            let (rows, answers) = (workloads::lines(name, "jsonl"), workloads::lines(name, "expected"));
            assert_eq!((rows.len(), answers.len()), (4096, 4096));
            for (row, answer) in rows.iter().zip(answers) {
                let compiled = workloads::$name::evaluate(&spine_runtime::from_json(row).unwrap()).unwrap();
                assert_eq!(compiled.outputs.rule.to_string(), answer, "{row}");
                assert_eq!(
                    spine_runtime::to_json(&compiled),
                    spine_runtime::to_json(&loaded.evaluate_json(row).unwrap())
                );
            }
        }
    };
}

spine_dmn::for_each_workload!(agrees);
