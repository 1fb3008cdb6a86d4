//! A case that takes its process down.

use std::fs;

use crate::harness::{Setup, ranks, until};

#[test]
fn a_case_that_keeps_crashing_its_worker_fails_and_those_beside_it_do_not() {
    // Two readings kill the server. Any other case is with its agent until the test makes `go`.
    let script = r#"case "$(cat)" in
        *'[0,1]'*) echo crash >> crashes; kill -9 $PPID;;
        *) n=0; while [ ! -e go ] && [ $n -lt 600 ] && kill -0 $PPID; do sleep 0.1; n=$((n + 1)); done; echo {};;
    esac"#;
    let folder = ranks::workflows(script);
    let mut server = Setup::new().workflows(&folder).config("tiers: {standard: {lease: 300ms}}").start();
    let beside = [(); 3].map(|()| server.admin().submit(&ranks::case("asked", 1)));
    for id in &beside {
        server.wait_for(id, "awaiting_ports");
    }
    // The answer may be lost with the server.
    _ = server.admin().try_send("POST", "/api/v1/cases", &[], ranks::case("asked", 2).to_string().as_bytes());
    let crashes = || fs::read_to_string(folder.path().join("asked/crashes")).unwrap_or_default().lines().count();
    for crash in 1..=5 {
        until("it crashes", || crashes() == crash);
        server.wait();
        if crash == 3 {
            // From now on they take turns, however long that is.
            server.database.execute("UPDATE cases SET stage_deadline = 1");
            fs::write(folder.path().join("asked/go"), "").unwrap();
        }
        // Every lease has run out by the restart, so the others are in hand at the next crash too.
        let due = server.database.number("SELECT MAX(due_at) FROM cases");
        until("the leases have run out", || spine_runtime::Timestamp::now().as_millisecond() > due);
        // It may be gone again before it says where it listens.
        if let Ok(restarted) = server.setup.clone().try_start() {
            server = restarted;
        }
    }

    let killer = server.database.texts("SELECT id FROM cases ORDER BY seq").remove(3);
    assert_eq!(server.ending(&killer), "failed_infra: worker-crashed");
    assert_eq!(beside.map(|id| server.ending(&id)), ["emit"; 3]);
    assert_eq!(crashes(), 5);
}
