//! The elements of HTML, and what the standard says of each. A name is looked up once, since many rules ask about it.

use super::tokens::Raw;

macro_rules! elements {
    ($($element:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum Element {
            $($element,)*
            H1, H2, H3, H4, H5, H6,
            /// Its name has a hyphen.
            Custom,
            /// No rule asks about it.
            #[default]
            Other,
        }

        impl Element {
            /// `name` is in lower case.
            #[inline(always)]
            pub fn named(name: &[u8]) -> Self {
                match name {
                    $($name => Self::$element,)*
                    [b'h', digit @ b'1'..=b'6'] => HEADINGS[usize::from(digit - b'1')],
                    _ if name.contains(&b'-') => Self::Custom,
                    _ => Self::Other,
                }
            }
        }
    };
}

elements! {
    A b"a" Abbr b"abbr" Address b"address" Annotation b"annotation" Area b"area" Article b"article" Aside b"aside" Audio b"audio"
    B b"b" Base b"base" Bdi b"bdi" Bdo b"bdo" Blockquote b"blockquote" Body b"body" Br b"br" Button b"button" Canvas b"canvas"
    Caption b"caption" Center b"center" Cite b"cite" Code b"code" Col b"col" Data b"data" Dd b"dd" Del b"del" Desc b"desc"
    Details b"details" Dfn b"dfn" Dialog b"dialog" Div b"div" Dl b"dl" Dt b"dt" Em b"em" Embed b"embed" Fieldset b"fieldset"
    Figcaption b"figcaption" Figure b"figure" Font b"font" Footer b"footer" ForeignObject b"foreignobject" Form b"form" Head b"head"
    Header b"header" Hgroup b"hgroup" Hr b"hr" Html b"html" I b"i" Iframe b"iframe" Img b"img" Input b"input" Kbd b"kbd"
    Label b"label" Legend b"legend" Li b"li" Link b"link" Main b"main" Mark b"mark" Math b"math" Meta b"meta" Nav b"nav"
    NoEmbed b"noembed" NoFrames b"noframes" NoScript b"noscript" Object b"object" Ol b"ol" SelectOption b"option" P b"p" Param b"param"
    Plaintext b"plaintext" Pre b"pre" Q b"q" Rb b"rb" Rp b"rp" Rt b"rt" Ruby b"ruby" S b"s" Samp b"samp" Script b"script"
    Section b"section" Select b"select" Semantics b"semantics" Small b"small" Source b"source" Span b"span" Strike b"strike"
    Strong b"strong" Style b"style" Sub b"sub" Summary b"summary" Sup b"sup" Svg b"svg" Table b"table" Tbody b"tbody" Td b"td"
    Template b"template" Textarea b"textarea" Th b"th" Thead b"thead" Time b"time" Title b"title" Tr b"tr" Track b"track" U b"u"
    Ul b"ul" Var b"var" Video b"video" Wbr b"wbr" Xmp b"xmp"
}

use Element::*;

const HEADINGS: [Element; 6] = [H1, H2, H3, H4, H5, H6];

#[rustfmt::skip]
impl Element {
    pub fn is_void(self) -> bool {
        matches!(self, Area | Base | Br | Col | Embed | Hr | Img | Input | Link | Meta | Param | Source | Track | Wbr)
    }

    /// It does not separate the words on either side.
    pub fn is_inline(self) -> bool {
        matches!(self, A | Span | Code | Em | Strong | B | I | U | S | Abbr | Bdi | Bdo | Cite | Data | Dfn | Font | Kbd | Mark | Q
            | Ruby | Rb | Rt | Rp | Samp | Small | Sub | Sup | Time | Var | Wbr)
    }

    pub fn belongs_in_head(self) -> bool {
        matches!(self, Html | Head | Meta | Link | Title | Base | Script | Style | NoScript | NoFrames | Template)
    }

    pub fn heading_rank(self) -> Option<u8> {
        matches!(self, H1 | H2 | H3 | H4 | H5 | H6).then(|| self as u8 - H1 as u8 + 1)
    }

    /// Whether its end tag is optional, and the start of `next` ends it.
    pub fn is_ended_by(self, next: Self) -> bool {
        match self {
            Li | SelectOption => next == self,
            Dt | Dd => matches!(next, Dt | Dd),
            Td | Th => matches!(next, Td | Th | Tr),
            Tr => next == Tr,
            P => matches!(next, Li | Dt | Dd | Td | Th | Tr | P | Div | Ul | Ol | Dl | Table | Pre | Section | Article | Main | Nav | Aside
                | Header | Footer | Form | Blockquote | Figure | Hr | H1 | H2 | H3 | H4 | H5 | H6),
            _ => false,
        }
    }

    /// How its content is read, if that holds no markup.
    pub fn raw_content(self) -> Option<Raw> {
        match self {
            Script => Some(Raw::Script),
            Style | Xmp | Iframe | NoEmbed | NoFrames => Some(Raw::Text),
            Title | Textarea => Some(Raw::EscapableText),
            Plaintext => Some(Raw::Endless),
            _ => None,
        }
    }

    /// Tells it from the other open elements with no allocation.
    pub fn identity(self, name: &[u8]) -> u32 {
        match self {
            Custom | Other => crate::reading::letters::hash(name) as u32 | 1 << u8::BITS,
            known => known as u32,
        }
    }
}
