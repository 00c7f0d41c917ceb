//! A redirect, written in the configuration language of the site's host.

use serde_json::json;

use super::snippets::safe_in_config;
use crate::collect::Host;
use crate::report::Target;

pub struct RedirectLines {
    host: Option<Host>,
    /// A server's rules name whole paths. A static host's name them from the directory's top.
    prefix: String,
}

impl RedirectLines {
    pub fn for_site(target: &Target) -> Self {
        let host = target.site.host.as_deref().and_then(Host::named);
        let base = target
            .site
            .base
            .as_ref()
            .and_then(|base| url::Url::parse(base).ok());
        let base = base.filter(|_| matches!(host, Some(Host::Nginx | Host::Apache | Host::Caddy)));
        Self {
            host,
            prefix: base
                .map(|base| base.path().trim_end_matches('/').to_owned())
                .unwrap_or_default(),
        }
    }

    /// Where the lines go.
    pub fn advice(&self) -> &'static str {
        match self.host {
            Some(Host::Vercel) => "Add to `redirects` in `vercel.json`:",
            Some(Host::Nginx) => "Add to nginx's `server` block:",
            Some(Host::Apache) => "Add to `.htaccess` or the virtual host:",
            Some(Host::Caddy) => "Add to the site block of the Caddyfile:",
            Some(Host::GitHubPages) => {
                "GitHub Pages has no redirect rules. Give these to the generator's redirects plugin, which writes a small page for each:"
            }
            Some(Host::Netlify | Host::Cloudflare | Host::NetlifyOrCloudflare) => {
                "Add to `_redirects` in the published directory:"
            }
            None => {
                "Add these to the generator's redirects plugin, or on Netlify and Cloudflare to `_redirects` in the published directory:"
            }
        }
    }

    pub fn line(&self, from: &str, to: &str) -> String {
        let [old, new] = [from, to].map(|path| format!("{}{}", self.prefix, safe_in_config(path)));
        match self.host {
            Some(Host::Vercel) => format!(
                r#"{{ "source": {}, "destination": {}, "permanent": true }},"#,
                json!(old),
                json!(new)
            ),
            // These two match the decoded path.
            Some(Host::Nginx) => {
                format!("location = {} {{ return 301 {new}; }}", self.decoded(from))
            }
            Some(Host::Apache) => format!("Redirect 301 {} {new}", self.decoded(from)),
            Some(Host::Caddy) => format!("redir {old} {new} permanent"),
            _ => format!("{old} {new} 301"),
        }
    }

    /// With letters of any script as they are, and whatever could end a string or name a variable still escaped.
    fn decoded(&self, path: &str) -> String {
        let character = |c: char| {
            if c.is_alphanumeric() {
                c.to_string()
            } else {
                safe_in_config(c.encode_utf8(&mut [0; 4]))
            }
        };
        self.prefix.clone() + &path.chars().map(character).collect::<String>()
    }
}
