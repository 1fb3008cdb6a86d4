//! A PostgreSQL of a test's own, which it may restart. Its programs are found through `pg_config`.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

pub struct Cluster {
    pub url: String,
    pub port: u16,
    programs: PathBuf,
    folder: TempDir,
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

impl Cluster {
    /// None in the run on SQLite, which needs no PostgreSQL installed.
    pub fn if_testing_postgres() -> Option<Self> {
        super::Database::postgres_url().map(|_| Self::start())
    }

    pub fn start() -> Self {
        let (folder, programs) = (TempDir::new().unwrap(), output(Command::new("pg_config").arg("--bindir")).into());
        // PostgreSQL refuses to run as root.
        if rustix::process::geteuid().is_root() {
            let id = |flag| output(Command::new("id").args([flag, "postgres"])).parse().ok();
            chown(folder.path(), id("-u"), id("-g")).unwrap();
        }
        // Held while `initdb` runs, so that no other test is given the port.
        let reserved = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = reserved.local_addr().unwrap().port();
        let cluster = Self { url: format!("postgres://spine@127.0.0.1:{port}/postgres"), port, programs, folder };
        output(cluster.command("initdb").args(["--username=spine", "--auth=trust", "--encoding=UTF8", "--no-sync"]));
        let sockets = cluster.sockets().display();
        let options = format!("-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories={sockets}");
        drop(reserved);
        output(cluster.command("pg_ctl").args(["start", "--log=log", "-o", &options]));
        cluster
    }

    /// The folder of its Unix socket.
    pub fn sockets(&self) -> &Path {
        self.folder.path()
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn psql(&self) -> Command {
        Command::new(self.programs.join("psql"))
    }

    /// Writes a file among its data, for it alone.
    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.data().join(name);
        let owner = self.folder.path().metadata().unwrap();
        fs::write(&path, contents).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        chown(&path, Some(owner.uid()), Some(owner.gid())).unwrap();
    }

    /// Restarts it with these lines of `postgresql.conf`, in place of any that were given before.
    pub fn restart_with(&self, settings: &str) {
        self.put("postgresql.auto.conf", settings);
        output(self.command("pg_ctl").args(["restart", "--mode=fast", "--log=log"]));
    }

    pub fn promote(&self) {
        output(self.command("pg_ctl").arg("promote"));
    }

    /// Stops its processes with their sockets open, until the result is dropped.
    pub fn freeze(&self) -> Frozen {
        let postmaster = fs::read_to_string(self.data().join("postmaster.pid")).unwrap();
        let postmaster = postmaster.lines().next().unwrap();
        let mut frozen = Frozen(Vec::new());
        frozen.add(postmaster);
        // Only now is it certain to start no more.
        for child in output(Command::new("pgrep").args(["-P", postmaster])).lines() {
            frozen.add(child);
        }
        frozen
    }

    fn command(&self, program: &str) -> Command {
        let (mut command, owner) = (Command::new(self.programs.join(program)), self.folder.path().metadata().unwrap());
        command.uid(owner.uid()).gid(owner.gid()).current_dir(&self.folder).env("PGDATA", self.data());
        command
    }

    /// With no clean shutdown, so it recovers from its log as it would after a crash.
    pub fn crash_and_restart(&self) {
        output(self.command("pg_ctl").args(["restart", "--mode=immediate", "--log=log"]));
    }
}

pub struct Frozen(Vec<Pid>);

impl Frozen {
    fn add(&mut self, pid: &str) {
        let pid = Pid::from_raw(pid.parse().unwrap()).unwrap();
        if kill_process(pid, Signal::STOP).is_ok() {
            self.0.push(pid);
        }
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        for &pid in &self.0 {
            _ = kill_process(pid, Signal::CONT);
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        _ = self.command("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }
}
