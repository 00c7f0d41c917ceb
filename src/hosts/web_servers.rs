//! nginx, Apache and Caddy. Their rules are written for the owner to paste, and are never read.

use super::syntax::Syntax;
use super::{CATALOG_PATH, NewHeader, On, Platform, RulePlace, safe_in_config};

pub static NGINX: Platform = Platform {
    name: "nginx",
    own_header: None,
    servers: &["nginx", "openresty"],
    syntax: &Nginx,
};
pub static APACHE: Platform = Platform {
    name: "Apache",
    own_header: None,
    servers: &["apache"],
    syntax: &Apache,
};
pub static CADDY: Platform = Platform {
    name: "Caddy",
    own_header: None,
    servers: &["caddy"],
    syntax: &Caddy,
};

struct Nginx;

impl Syntax for Nginx {
    fn place(&self) -> RulePlace {
        RulePlace::Server
    }

    fn header_advice(&self) -> &'static str {
        "Add to the `server` block. A `location` with an `add_header` of its own needs a copy."
    }

    fn header(&self, header: &NewHeader) -> Option<String> {
        let NewHeader {
            on,
            name,
            value,
            root,
        } = header;
        Some(match on {
            On::Everything | On::RootAtLeast => format!("add_header {name} '{value}' always;"),
            // A `location` for the root would lose the headers that the server block adds.
            On::Root => format!(
                "set $markdown_link '';\nif ($request_uri ~ '^{root}([?]|$)') {{ set $markdown_link '{value}'; }}\nadd_header {name} $markdown_link always;"
            ),
            On::MarkdownFiles => {
                format!("location ~ \\.md$ {{ types {{ }} default_type '{value}'; }}")
            }
            On::Catalog => {
                format!("location = {CATALOG_PATH} {{ types {{ }} default_type {value}; }}")
            }
        })
    }

    fn redirect_advice(&self) -> &'static str {
        "Add to nginx's `server` block:"
    }

    fn redirect(&self, from: &str, to: &str) -> String {
        format!(
            "location = {} {{ return 301 {}; }}",
            decoded(from),
            safe_in_config(to)
        )
    }
}

struct Apache;

impl Syntax for Apache {
    fn place(&self) -> RulePlace {
        RulePlace::Server
    }

    fn header_advice(&self) -> &'static str {
        "Add to `.htaccess` or the virtual host. It needs mod_headers and mod_mime."
    }

    fn header(&self, header: &NewHeader) -> Option<String> {
        let NewHeader { on, name, root, .. } = header;
        let value = header.value.replace('%', "%%");
        Some(match on {
            On::Everything => format!("Header set {name} '{value}'"),
            On::RootAtLeast => format!("Header add {name} '{value}'"),
            On::Root => format!(
                "Header add {name} '{value}' \"expr=%{{THE_REQUEST}} =~ m#^[A-Z]+ {root}[? ]#\""
            ),
            On::MarkdownFiles => "AddType text/markdown .md\nAddCharset utf-8 .md".into(),
            On::Catalog => format!("<Files \"api-catalog\">\n  ForceType {value}\n</Files>"),
        })
    }

    fn redirect_advice(&self) -> &'static str {
        "Add to `.htaccess` or the virtual host:"
    }

    fn redirect(&self, from: &str, to: &str) -> String {
        format!("Redirect 301 {} {}", decoded(from), safe_in_config(to))
    }
}

struct Caddy;

impl Syntax for Caddy {
    fn place(&self) -> RulePlace {
        RulePlace::Server
    }

    fn header_advice(&self) -> &'static str {
        "Add to the site block of the Caddyfile."
    }

    fn header(&self, header: &NewHeader) -> Option<String> {
        let NewHeader {
            on,
            name,
            value,
            root,
        } = header;
        let (declaration, matcher) = match on {
            On::Everything | On::RootAtLeast => ("", "*"),
            On::Root => ("", root.as_str()),
            // A matcher that is not a plain path has to be a named one.
            On::MarkdownFiles => ("@markdown path *.md\n", "@markdown"),
            On::Catalog => ("", CATALOG_PATH),
        };
        let adds = if *name == "Link" { "+" } else { "" };
        Some(format!(
            "{declaration}header {matcher} {adds}{name} `{value}`"
        ))
    }

    fn redirect_advice(&self) -> &'static str {
        "Add to the site block of the Caddyfile:"
    }

    fn redirect(&self, from: &str, to: &str) -> String {
        format!(
            "redir {} {} permanent",
            safe_in_config(from),
            safe_in_config(to)
        )
    }
}

/// nginx and Apache match the decoded path. Letters of any script stay, and whatever could end a string is still escaped.
fn decoded(path: &str) -> String {
    let character = |c: char| {
        if c.is_alphanumeric() {
            c.to_string()
        } else {
            safe_in_config(c.encode_utf8(&mut [0; 4]))
        }
    };
    path.chars().map(character).collect()
}
