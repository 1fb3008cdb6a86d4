//! TLS to a real PostgreSQL. Each connection string is given to `psql` too, which must fare the same.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use crate::harness::{Cluster, Database, Setup, output};
use Outcome::{Encrypted, Plain, Refused};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Encrypted,
    Plain,
    /// With part of Spine's message.
    Refused(&'static str),
}

const UNKNOWN_ISSUER: Outcome = Refused("UnknownIssuer");
const WRONG_HOST: Outcome = Refused("not valid for name");

type Variables<'a> = &'a [(&'a str, &'a str)];

struct Bench {
    /// Its folder has the certificates, and is both clients' home and working folder.
    database: Arc<Database>,
    cluster: Cluster,
}

impl Bench {
    /// With two authorities, `ca` and `other`, and TLS off.
    fn new() -> Option<Self> {
        let cluster = Cluster::if_testing_postgres()?;
        let bench = Self { database: Arc::new(Database::postgres(&cluster.url)), cluster };
        bench.certificate("ca", "-x509 -subj /CN=ca");
        bench.certificate("other", "-x509 -subj /CN=other");
        Some(bench)
    }

    fn openssl(&self, args: &str) {
        output(Command::new("openssl").args(args.split(' ')).current_dir(self.database.folder()));
    }

    fn certificate(&self, name: &str, args: &str) {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        self.openssl(&format!("req {key} -keyout {name}.key -out {name}.crt {args}"));
    }

    fn serve_from_authority(&self) {
        let extensions = "-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:db.test";
        self.certificate("server", &format!("-x509 -CA ca.crt -CAkey ca.key -subj /CN=common.test {extensions}"));
        self.serve();
    }

    fn serve(&self) {
        for name in ["server.crt", "server.key"] {
            self.cluster.put(name, fs::read(self.database.folder().join(name)).unwrap());
        }
        self.cluster.restart_with("ssl = on");
    }

    fn string(&self, settings: &str) -> String {
        format!("host=127.0.0.1 port={} user=spine dbname=postgres {settings}", self.cluster.port)
    }

    #[track_caller]
    fn both(&self, settings: &str, variables: Variables<'_>, expected: Outcome) {
        self.both_with(&self.string(settings), variables, expected);
    }

    #[track_caller]
    fn both_with(&self, string: &str, variables: Variables<'_>, expected: Outcome) {
        let mut psql = self.cluster.psql();
        psql.env_clear().env("HOME", self.database.folder()).envs(variables.iter().copied());
        psql.args(["-wAt", "-c", "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", string]);
        let psql = psql.current_dir(self.database.folder()).output().unwrap();
        let printed = match expected {
            Encrypted => "t\n",
            Plain => "f\n",
            Refused(_) => "",
        };
        assert_eq!(String::from_utf8_lossy(&psql.stdout), printed, "{string}: {psql:?}");
        self.spine_with(string, variables, expected);
    }

    #[track_caller]
    fn spine(&self, settings: &str, variables: Variables<'_>, expected: Outcome) {
        self.spine_with(&self.string(settings), variables, expected);
    }

    #[track_caller]
    fn spine_with(&self, string: &str, variables: Variables<'_>, expected: Outcome) {
        let setup = Setup::new().database(self.database.clone()).env("SPINE_DATABASE_URL", string);
        let setup = variables.iter().fold(setup, |setup, (name, value)| setup.env(name, value));
        if let Refused(says) = expected {
            let (_, error) = setup.refused();
            assert!(error.contains(says), "{string}: {error}");
            return;
        }
        let began = self.database.texts("SELECT now()").remove(0);
        let _server = setup.start();
        let encrypted = self.database.texts(&format!(
            "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
             WHERE application_name = 'spine-server' AND backend_start > '{began}'"
        ));
        assert_eq!(encrypted, [if expected == Encrypted { "t" } else { "f" }], "{string}");
    }
}

#[test]
fn each_mode_does_as_in_psql() {
    let Some(bench) = Bench::new() else { return };
    for mode in ["", "sslmode=disable", "sslmode=allow", "sslmode=prefer"] {
        bench.both(mode, &[], Plain);
    }
    for mode in ["require", "verify-ca", "verify-full"] {
        bench.both(&format!("sslmode={mode} sslrootcert=ca.crt"), &[], Refused("does not offer TLS"));
    }

    bench.serve_from_authority();
    let no_roots = Refused("there is no ~/.postgresql/root.crt");
    for (settings, expected) in [
        ("", Encrypted),
        ("sslmode=disable", Plain),
        ("sslmode=allow", Plain),
        ("sslmode=prefer", Encrypted),
        ("sslmode=prefer sslrootcert=other.crt", Plain),
        ("sslmode=require", Encrypted),
        ("sslmode=require sslrootcert=ca.crt", Encrypted),
        ("sslmode=require sslrootcert=other.crt", UNKNOWN_ISSUER),
        ("sslmode=verify-ca", no_roots),
        ("sslmode=verify-ca sslrootcert=ca.crt", Encrypted),
        ("sslmode=verify-ca sslrootcert=other.crt", UNKNOWN_ISSUER),
        ("sslmode=verify-full", no_roots),
        ("sslmode=verify-full sslrootcert=ca.crt", WRONG_HOST),
        ("sslmode=verify-full sslrootcert=ca.crt hostaddr=127.0.0.1 host=db.test", Encrypted),
        ("sslmode=verify-full sslrootcert=ca.crt hostaddr=127.0.0.1 host=common.test", WRONG_HOST),
        ("sslmode=verify-full sslrootcert=other.crt hostaddr=127.0.0.1 host=db.test", UNKNOWN_ISSUER),
        ("sslmode=require hostaddr=127.0.0.1 host=''", Encrypted),
    ] {
        bench.both(settings, &[], expected);
    }
    bench.both(&format!("sslmode=verify-full host={}", bench.cluster.sockets().display()), &[], Plain);

    let rules = "hostssl all spine 127.0.0.1/32 trust\nhostssl all secret 127.0.0.1/32 scram-sha-256";
    bench.database.execute(r"CREATE ROLE secret SUPERUSER LOGIN PASSWORD 'p@ss /''\'");
    bench.cluster.put("pg_hba.conf", format!("{rules}\nhost all spine 127.0.0.1/32 trust"));
    bench.cluster.restart_with("ssl = on");
    bench.both(r"user=secret password='p@ss /\'\\' sslmode=allow", &[], Encrypted);
    bench.both(r"user=secret password='p@ss /\'\\' sslmode=disable", &[], Refused("no pg_hba.conf entry"));
    let url = bench.cluster.url.replace("spine@", "secret:p%40ss%20%2F%27%5C@");
    bench.both_with(&format!("{url}?channel_binding=require"), &[], Encrypted);
}

#[test]
fn settings_come_from_the_string_then_the_variables_then_the_home_folder() {
    let Some(bench) = Bench::new() else { return };
    bench.serve_from_authority();
    bench.both("", &[("PGSSLMODE", "disable")], Plain);
    bench.both("sslmode=require", &[("PGSSLMODE", "disable")], Encrypted);
    bench.both("", &[("PGSSLMODE", "verify-ca"), ("PGSSLROOTCERT", "ca.crt")], Encrypted);
    bench.both("sslmode=require sslrootcert=other.crt", &[("PGSSLROOTCERT", "ca.crt")], UNKNOWN_ISSUER);

    let port = bench.cluster.port;
    let hosts = format!("postgresql://spine@%2Fabsent:1,127.0.0.1:{port}/postgres");
    bench.both_with(&format!("{hosts}?sslmode=verify%2Dca&sslrootcert=.%2Fca.crt"), &[], Encrypted);
    bench.both_with(&format!("postgres:///postgres?user=spine&port={port}&host=localhost"), &[], Encrypted);

    // psql 15 has no `system`. It also ignores SSL_CERT_FILE, and a named file that is absent.
    let named = "hostaddr=127.0.0.1 host=db.test";
    bench.spine(&format!("{named} sslrootcert=system"), &[], UNKNOWN_ISSUER);
    bench.spine(&format!("{named} sslrootcert=system"), &[("SSL_CERT_FILE", "ca.crt")], Encrypted);
    bench.spine("sslrootcert=system", &[("SSL_CERT_FILE", "ca.crt")], WRONG_HOST);
    bench.spine(&format!("{named} sslmode=require"), &[("SSL_CERT_FILE", "other.crt")], UNKNOWN_ISSUER);
    bench.spine("sslmode=require sslrootcert=absent.crt", &[], Refused("cannot use absent.crt"));

    let own = bench.database.folder().join(".postgresql");
    fs::create_dir(&own).unwrap();
    fs::copy(bench.database.folder().join("other.crt"), own.join("root.crt")).unwrap();
    bench.both("sslmode=require", &[], UNKNOWN_ISSUER);
    bench.both("sslmode=require", &[("PGSSLROOTCERT", "ca.crt")], Encrypted);
    fs::write(own.join("root.crl"), "").unwrap();
    bench.spine("sslmode=require", &[], Refused("revocation lists are not supported"));
}

#[test]
fn the_certificates_of_postgresqls_manual_can_be_used() {
    let Some(bench) = Bench::new() else { return };
    bench.certificate("server", "-x509 -subj /CN=db.test");
    bench.serve();
    let full = "sslmode=verify-full sslrootcert=server.crt hostaddr=127.0.0.1";
    bench.both(&format!("{full} host=db.test"), &[], Encrypted);
    bench.both(&format!("{full} host=else.test"), &[], WRONG_HOST);
    bench.both("sslmode=verify-ca sslrootcert=ca.crt", &[], Refused("invalid peer certificate"));

    bench.openssl("x509 -in server.crt -signkey server.key -days -1 -out server.crt");
    bench.serve();
    bench.both(&format!("{full} host=db.test"), &[], Refused("invalid peer certificate: Expired"));

    // With no extensions, OpenSSL 3.0 makes version 1.
    bench.certificate("server", "-subj /CN=db.test");
    bench.openssl("x509 -req -in server.crt -CA ca.crt -CAkey ca.key -out server.crt");
    bench.serve();
    bench.both("sslmode=require", &[], Encrypted);
}
