//! Which host serves the site, from its headers or its files.

use crate::fetch::{Directory, Head};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Vercel,
    Netlify,
    Cloudflare,
    /// A `_headers` file, which both read.
    NetlifyOrCloudflare,
    GitHubPages,
    Nginx,
    Apache,
    Caddy,
}

impl Host {
    pub fn name(self) -> &'static str {
        match self {
            Self::Vercel => "Vercel",
            Self::Netlify => "Netlify",
            Self::Cloudflare => "Cloudflare",
            Self::NetlifyOrCloudflare => "Netlify or Cloudflare",
            Self::GitHubPages => "GitHub Pages",
            Self::Nginx => "nginx",
            Self::Apache => "Apache",
            Self::Caddy => "Caddy",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let hosts = [
            Self::Vercel,
            Self::Netlify,
            Self::Cloudflare,
            Self::NetlifyOrCloudflare,
            Self::GitHubPages,
            Self::Nginx,
            Self::Apache,
            Self::Caddy,
        ];
        hosts.into_iter().find(|host| host.name() == name)
    }

    /// A platform's own headers come first, since a CDN in front of it replaces `Server`.
    pub fn from_headers(head: &Head) -> Option<Self> {
        let own = [
            ("x-vercel-id", Self::Vercel),
            ("x-nf-request-id", Self::Netlify),
            ("x-github-request-id", Self::GitHubPages),
        ];
        let servers = [
            ("vercel", Self::Vercel),
            ("netlify", Self::Netlify),
            ("github.com", Self::GitHubPages),
            ("cloudflare", Self::Cloudflare),
            ("nginx", Self::Nginx),
            ("openresty", Self::Nginx),
            ("apache", Self::Apache),
            ("caddy", Self::Caddy),
        ];
        let server = head
            .header("server")
            .unwrap_or_default()
            .to_ascii_lowercase();
        let by_own = own
            .into_iter()
            .find(|(name, _)| head.headers.contains_key(*name));
        by_own
            .or_else(|| {
                servers
                    .into_iter()
                    .find(|(name, _)| server.starts_with(name))
            })
            .map(|(_, host)| host)
    }

    pub fn from_files(directory: &Directory, mount: &url::Url) -> Option<Self> {
        let has = |name: &str| {
            directory.host_files.iter().any(|file| file.ends_with(name))
                || directory.path.join(name).is_file()
        };
        let signs = [
            (has("vercel.json"), Self::Vercel),
            (has("netlify.toml"), Self::Netlify),
            (directory.cloudflare, Self::Cloudflare),
            (
                has("_headers") || has("_redirects"),
                Self::NetlifyOrCloudflare,
            ),
            (has(".htaccess"), Self::Apache),
            (
                has("CNAME")
                    || mount
                        .host_str()
                        .is_some_and(|host| host.ends_with(".github.io")),
                Self::GitHubPages,
            ),
        ];
        signs
            .into_iter()
            .find(|(seen, _)| *seen)
            .map(|(_, host)| host)
    }
}
