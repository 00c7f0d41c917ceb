//! Trying out an addition to `_headers` or `_redirects`. The host's own model says whether it would keep every line.

use super::plan::{Lines, with_insertions};
use super::site::Site;
use crate::hosts::{HOSTS, Host, Platform, RulePlace, Server};

pub type Insertions = Vec<(usize, String)>;

impl Site {
    pub(super) fn platform(&self) -> &'static Platform {
        self.platform.unwrap_or(Platform::UNKNOWN)
    }

    /// The named host, or else each that may read the directory's rule files.
    fn possible_hosts(&self) -> Vec<Option<&'static dyn Host>> {
        let reads_them = |host: &&dyn Host| host.platform().syntax.place() == RulePlace::Directory;
        match self.directory.hosting.host {
            Some(named) => vec![Some(named)],
            None => HOSTS
                .into_iter()
                .filter(reads_them)
                .map(Some)
                .chain([None])
                .collect(),
        }
    }

    /// Whether the hosts leave out no more than before, and then do what `works` asks of them. It gets each before and after.
    pub(super) fn takes(
        &self,
        name: &str,
        old: &Lines,
        insertions: &Insertions,
        works: impl Fn(&dyn Server, &dyn Server) -> bool,
    ) -> bool {
        let Ok(new) = with_insertions(&old.0, insertions) else {
            return false;
        };

        self.possible_hosts().into_iter().all(|host| {
            let with = |bytes: &[u8]| self.directory.hosted_by(host, Some((name, bytes)));
            // A host that cannot read the project's files is not the site's.
            let (Ok(before), Ok(after)) = (with(&old.0), with(&new)) else {
                return true;
            };
            after.remarks.len() <= before.remarks.len() && works(&*before.server, &*after.server)
        })
    }
}
