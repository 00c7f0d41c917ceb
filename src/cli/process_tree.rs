//! A child process and all that it starts, which end when this is dropped.

use std::io::Result;
use std::process::{Child, Command, ExitStatus, Stdio};

pub struct ProcessTree {
    leader: Child,
    /// Kills the group when its input closes, which happens even if readygate is killed.
    #[cfg(unix)]
    watchdog: Child,
}

impl ProcessTree {
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.leader.try_wait().ok().flatten()
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::process::CommandExt;
    use std::time::{Duration, Instant};

    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    use super::{Command, ProcessTree, Result, Stdio};

    /// From SIGTERM to SIGKILL.
    const GRACE: Duration = Duration::from_secs(3);
    /// Inherited by a descendant that leaves the process group too.
    const MARK: &str = "READYGATE_SERVED_BY";

    impl ProcessTree {
        pub fn start(mut command: Command) -> Result<Self> {
            let mut watchdog = Command::new("sh")
                .args([
                    "-c",
                    r#"read -r group && { read -r _; kill -s KILL -- "-$group"; }"#,
                ])
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()?;
            let leader = command
                .env(MARK, std::process::id().to_string())
                .process_group(0)
                .spawn()?;
            if let Some(input) = &mut watchdog.stdin {
                // Dropping this stops the tree without the watchdog too.
                let _ = std::io::Write::write_all(input, format!("{}\n", leader.id()).as_bytes());
            }
            Ok(Self { leader, watchdog })
        }

        /// Those that have ended cannot be signalled, and need not be.
        fn signal(&self, signal: Signal) {
            let group = Pid::from_child(&self.leader);
            let _ = kill_process_group(group, signal);
            for link in marked().filter(|pid| rustix::process::getpgid(Some(*pid)) != Ok(group)) {
                let _ = kill_process(link, signal);
            }
        }

        fn wait_for_all(&mut self) {
            let give_up = Instant::now() + GRACE;
            while (self.exit_status().is_none() || marked().next().is_some())
                && Instant::now() < give_up
            {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    }

    impl Drop for ProcessTree {
        fn drop(&mut self) {
            for signal in [Signal::TERM, Signal::KILL] {
                self.signal(signal);
                self.wait_for_all();
            }
            let _ = (self.watchdog.kill(), self.watchdog.wait());
        }
    }

    /// The living descendants, where there is a `/proc`.
    fn marked() -> impl Iterator<Item = Pid> {
        let mark = format!("{MARK}={}", std::process::id());
        std::fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(move |entry| {
                let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
                let environment = std::fs::read(entry.path().join("environ")).ok()?;
                environment
                    .split(|byte| *byte == 0)
                    .any(|variable| variable == mark.as_bytes())
                    .then_some(pid)
            })
    }
}

#[cfg(windows)]
impl ProcessTree {
    pub fn start(mut command: Command) -> Result<Self> {
        Ok(Self {
            leader: command.spawn()?,
        })
    }
}

#[cfg(windows)]
impl Drop for ProcessTree {
    fn drop(&mut self) {
        let id = self.leader.id().to_string();
        let _ = Command::new("taskkill")
            .args(["/t", "/f", "/pid", &id])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
    }
}
