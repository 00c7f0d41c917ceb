//! Which addresses and host names are public, from the IANA special-purpose registries.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Public,
    /// Loopback or a private network, which `--allow-private` can open.
    Private,
    /// Link-local, multicast, reserved, and the addresses of cloud metadata services.
    Never,
}

/// The first matching range decides.
const V4_RANGES: &[([u8; 4], u32, Reach)] = &[
    ([100, 100, 100, 200], 32, Reach::Never),
    ([168, 63, 129, 16], 32, Reach::Never),
    ([0, 0, 0, 0], 8, Reach::Never),
    ([10, 0, 0, 0], 8, Reach::Private),
    ([100, 64, 0, 0], 10, Reach::Private),
    ([127, 0, 0, 0], 8, Reach::Private),
    ([169, 254, 0, 0], 16, Reach::Never),
    ([172, 16, 0, 0], 12, Reach::Private),
    ([192, 0, 0, 0], 24, Reach::Never),
    ([192, 0, 2, 0], 24, Reach::Never),
    ([192, 88, 99, 0], 24, Reach::Never),
    ([192, 168, 0, 0], 16, Reach::Private),
    ([198, 18, 0, 0], 15, Reach::Private),
    ([198, 51, 100, 0], 24, Reach::Never),
    ([203, 0, 113, 0], 24, Reach::Never),
    ([224, 0, 0, 0], 3, Reach::Never),
];

const V6_RANGES: &[([u16; 8], u32, Reach)] = &[
    ([0, 0, 0, 0, 0, 0, 0, 1], 128, Reach::Private),
    ([0xfd00, 0xec2, 0, 0, 0, 0, 0, 0], 32, Reach::Never),
    ([0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254], 128, Reach::Never),
    ([0xfc00, 0, 0, 0, 0, 0, 0, 0], 7, Reach::Private),
    ([0x2001, 0, 0, 0, 0, 0, 0, 0], 23, Reach::Never),
    ([0x2001, 0xdb8, 0, 0, 0, 0, 0, 0], 32, Reach::Never),
    ([0x3fff, 0, 0, 0, 0, 0, 0, 0], 20, Reach::Never),
    ([0x2000, 0, 0, 0, 0, 0, 0, 0], 3, Reach::Public),
];

pub fn reach(address: IpAddr) -> Reach {
    match address {
        IpAddr::V4(v4) => V4_RANGES
            .iter()
            .find(|(start, bits, _)| {
                (v4.to_bits() ^ u32::from_be_bytes(*start)).leading_zeros() >= *bits
            })
            .map_or(Reach::Public, |range| range.2),
        IpAddr::V6(v6) => match embedded_v4(v6) {
            Some(v4) => reach(v4.into()),
            None => V6_RANGES
                .iter()
                .find(|(start, bits, _)| {
                    (v6.to_bits() ^ Ipv6Addr::from(*start).to_bits()).leading_zeros() >= *bits
                })
                .map_or(Reach::Never, |range| range.2),
        },
    }
}

/// The IPv4 address inside a mapped, NAT64 or 6to4 address.
fn embedded_v4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => {
            Some(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)))
        }
        _ => None,
    }
}

/// A production address as a person writes it, made the directory that pages lie below.
pub fn production_url(text: &str) -> Result<Url, &'static str> {
    let mut url = Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("this is not an http or https URL")?;
    if url.query().is_some()
        || url.fragment().is_some()
        || !url.username().is_empty()
        || url.password().is_some()
    {
        return Err("a production URL has no credentials, query or fragment");
    }
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

/// Whether the URL's text alone shows that the public cannot reach it.
pub fn names_private_host(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => reach(address.into()) != Reach::Public,
        Some(Host::Ipv6(address)) => reach(address.into()) != Reach::Public,
        Some(Host::Domain(name)) => {
            !name.contains('.')
                || [".localhost", ".local", ".internal", ".lan", ".test"]
                    .iter()
                    .any(|suffix| name.ends_with(suffix))
        }
        None => false,
    }
}

/// A proxy's loopback is not ours.
pub fn may_go_through_a_proxy(url: &Url) -> bool {
    !is_loopback(url)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        None => false,
    }
}

/// Whether the host is one that a platform hands out to deployments.
pub fn names_deployment_host(url: &Url) -> bool {
    const SUFFIXES: &[&str] = &[
        ".vercel.app",
        ".netlify.app",
        ".pages.dev",
        ".workers.dev",
        ".amplifyapp.com",
        ".azurestaticapps.net",
        ".onrender.com",
        ".herokuapp.com",
    ];
    url.host_str()
        .is_some_and(|host| SUFFIXES.iter().any(|suffix| host.ends_with(suffix)))
}

/// Whether the host belongs to one branch or build, so that it cannot be production.
pub fn names_one_deployment(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    names_deployment_host(url)
        && (host.contains("--")
            || host.contains("-git-")
            || host.ends_with(".pages.dev") && host.matches('.').count() > 2)
}

/// Whether the text is a URL that only its author can open, or that lasts as long as one deployment.
pub fn names_a_build(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| names_private_host(&url) || names_one_deployment(&url))
}

/// Whether the host has the form `project-hash-team.vercel.app`. A project may be named so too, so this is only a sign.
pub fn has_a_deployment_hash(url: &Url) -> bool {
    let is_a_hash = |part: &&str| part.len() == 9 && part.bytes().any(|byte| byte.is_ascii_digit());
    let name = url
        .host_str()
        .and_then(|host| host.strip_suffix(".vercel.app"))
        .unwrap_or_default();
    let parts: Vec<&str> = name.split('-').collect();
    matches!(&parts[..], [_, middle @ .., _] if middle.iter().any(is_a_hash))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_classified_to_their_edges() {
        let cases = [
            (
                Reach::Public,
                "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2600::1 ::ffff:11.0.0.1 64:ff9b::b00:1",
            ),
            (
                Reach::Private,
                "10.0.0.0 127.255.255.255 100.64.0.1 172.16.0.0 172.31.255.255 192.168.1.1 ::1 fd12::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:c0a8:101::",
            ),
            (
                Reach::Never,
                "0.0.0.0 169.254.169.254 100.100.100.200 192.0.2.1 224.0.0.1 255.255.255.255 :: ::7f00:1 fe80::1 ff02::1 2001::1 2001:db8::1 fd00:ec2::254 ::ffff:169.254.0.1 64:ff9b:1::1",
            ),
        ];
        for (expected, addresses) in cases {
            for address in addresses.split(' ') {
                assert_eq!(reach(address.parse().unwrap()), expected, "{address}");
            }
        }
    }
}
