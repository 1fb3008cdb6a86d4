//! Just enough WebDriver to use a page by keyboard.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::Engine;
use serde_json::{Value, json};

pub const TAB: &str = "\u{E004}";
pub const ENTER: &str = "\u{E007}";

pub struct Chromium {
    driver: Child,
    agent: ureq::Agent,
    session: String,
}

impl Chromium {
    /// Pages' own scripts are off. The driver's still run.
    pub fn start() -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut driver = driver.expect("install chromium and chromium-driver");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', ""))).unwrap();
        std::thread::spawn(|| lines.count());
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let mut browser = Self { driver, agent, session: format!("http://127.0.0.1:{port}/session") };
        let mut args = vec![
            "--headless",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--no-proxy-server",
            // No name but loopback's is resolved.
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--hide-scrollbars",
        ];
        // Chromium does not start as root with its sandbox.
        #[cfg(unix)]
        args.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let options = json!({
            "args": args,
            "prefs": {"profile.managed_default_content_settings.javascript": 2},
        });
        let wanted = json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}});
        let opened = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", opened["sessionId"].as_str().unwrap());
        browser.resize(1280, 900);
        browser
    }

    fn try_post(&self, path: &str, body: Value) -> Value {
        let mut answer = self.agent.post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        serde_json::from_str::<Value>(&answer.body_mut().read_to_string().unwrap()).unwrap()["value"].take()
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let value = self.try_post(path, body);
        assert!(value.get("error").is_none(), "{path}: {}", value["message"]);
        value
    }

    fn devtools(&self, command: &str, params: Value) -> Value {
        self.post("/goog/cdp/execute", json!({"cmd": command, "params": params}))
    }

    pub fn resize(&self, width: u32, height: u32) {
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", size);
    }

    /// Checks that the page does not scroll sideways at a desktop's width or a phone's, and keeps a whole picture of each.
    #[track_caller]
    pub fn fits(&self, name: &str) {
        for (width, suffix) in [(390, "-phone"), (1280, "")] {
            self.resize(width, 400);
            assert_eq!(self.evaluate("document.documentElement.scrollWidth"), width, "{name}{suffix}");
            self.resize(width, self.evaluate("document.documentElement.scrollHeight").as_u64().unwrap() as u32);
            self.screenshot(&format!("{name}{suffix}"));
        }
        self.resize(1280, 900);
    }

    pub fn open(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// Waits for the text to be visible. The deadline only keeps a failing test from hanging.
    #[track_caller]
    pub fn sees(&self, text: &str) {
        let deadline = Instant::now() + Duration::from_secs(60);
        let script = "return document.readyState == 'complete' ? document.body.innerText : ''";
        loop {
            let shown = self.try_post("/execute/sync", json!({"script": script, "args": []}));
            if shown.as_str().is_some_and(|shown| shown.contains(text)) {
                return;
            }
            assert!(Instant::now() < deadline, "expected {text:?} in {shown}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|way| json!({"type": way, "value": key})));
        self.post(
            "/actions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": Value::from_iter(strokes)}]}),
        );
    }

    /// Presses Tab until the focus is on a control whose label starts so.
    #[track_caller]
    pub fn tab_to(&self, label: &str) {
        let is_there = || {
            let focused = self.evaluate("(it => (it.labels?.[0] ?? it).innerText)(document.activeElement)");
            focused.as_str().is_some_and(|focused| focused.trim().starts_with(label))
        };
        assert!((0..40).any(|_| (self.press(TAB), is_there()).1), "Tab never reaches {label:?}");
    }

    /// What the browser refused to do for a page's content security policy.
    pub fn violations(&self) -> Vec<Value> {
        let log = self.post("/se/log", json!({"type": "browser"}));
        log.as_array().unwrap().iter().filter(|entry| entry["source"] == "security").cloned().collect()
    }

    /// Saves a picture, if `SPINE_SCREENSHOTS` names a folder.
    pub fn screenshot(&self, name: &str) {
        let Some(folder) = std::env::var_os("SPINE_SCREENSHOTS") else { return };
        let shot = self.devtools("Page.captureScreenshot", json!({}));
        let png = base64::engine::general_purpose::STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        std::fs::write(std::path::Path::new(&folder).join(name).with_extension("png"), png).unwrap();
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        _ = self.agent.delete(&self.session).call();
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}
