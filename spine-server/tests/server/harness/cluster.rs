//! A PostgreSQL of a test's own, which it may restart. Its programs are found through `pg_config`.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub struct Cluster {
    pub url: String,
    programs: PathBuf,
    folder: TempDir,
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

impl Cluster {
    pub fn start() -> Self {
        let (folder, programs) = (TempDir::new().unwrap(), output(Command::new("pg_config").arg("--bindir")).into());
        // PostgreSQL refuses to run as root.
        if rustix::process::geteuid().is_root() {
            let id = |flag| output(Command::new("id").args([flag, "postgres"])).parse().ok();
            chown(folder.path(), id("-u"), id("-g")).unwrap();
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let cluster = Self { url: format!("postgres://spine@127.0.0.1:{port}/postgres"), programs, folder };
        output(cluster.command("initdb").args(["--username=spine", "--auth=trust", "--encoding=UTF8", "--no-sync"]));
        let options = format!("-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=");
        output(cluster.command("pg_ctl").args(["start", "--log=log", "-o", &options]));
        cluster
    }

    fn command(&self, program: &str) -> Command {
        let (mut command, owner) = (Command::new(self.programs.join(program)), self.folder.path().metadata().unwrap());
        command
            .uid(owner.uid())
            .gid(owner.gid())
            .current_dir(&self.folder)
            .env("PGDATA", self.folder.path().join("data"));
        command
    }

    /// With no clean shutdown, so it recovers from its log as it would after a crash.
    pub fn crash_and_restart(&self) {
        output(self.command("pg_ctl").args(["restart", "--mode=immediate", "--log=log"]));
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        _ = self.command("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }
}
