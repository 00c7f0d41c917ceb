//! API descriptions, manifests, schemas, and the answers of MCP servers.

use serde_json::{Value, json};

use super::base;
use crate::contract::{Builder, Comparer, Flow, ShapeId, Shapes, misfit};
use crate::parse::{json, linkset, manifests, openapi};
use crate::util::json_value;
use crate::util::text::is_unprintable;

pub fn descriptions(bytes: &[u8]) {
    if let Ok(api) = openapi::document(bytes)
        .and_then(|document| openapi::read(openapi::Bundle::new(base(), document)))
    {
        assert!(
            api.operations
                .iter()
                .all(|operation| !operation.name().contains(is_unprintable))
        );
        for operation in &api.contract.operations {
            let answers = operation
                .responses
                .iter()
                .flat_map(|response| &response.bodies);
            operation
                .bodies
                .iter()
                .chain(answers)
                .for_each(|body| assert_same_as_itself(&api.contract.shapes, body.shape));
        }
    }
    assert!(
        linkset::parse(bytes)
            .iter()
            .flat_map(|linkset| &linkset.links)
            .all(|(_, target)| !target.is_empty())
    );
    for manifest in manifests::PATHS
        .iter()
        .filter_map(|(protocol, _)| manifests::parse(*protocol, bytes).ok())
    {
        assert!(
            manifest
                .faults
                .iter()
                .chain(&manifest.warnings)
                .all(|message| !message.contains(is_unprintable))
        );
    }
}

fn assert_same_as_itself(shapes: &Shapes, id: ShapeId) {
    for flow in [Flow::Input, Flow::Parameter, Flow::Output] {
        let differences = Comparer::new(shapes, shapes).differences(flow, id, id, "");
        assert!(differences.is_empty(), "{}", differences[0].says);
    }
}

/// The input serves as a schema, and as a value.
pub fn schemas(bytes: &[u8]) {
    let Ok(schema) = json::from_bytes(bytes) else {
        return;
    };
    let built = |schema: &Value| {
        let mut builder = Builder::new(schema);
        let id = builder.shape(schema);
        Some((builder.finish().ok()?, id))
    };
    let Some((shapes, id)) = built(&schema) else {
        return;
    };
    assert_same_as_itself(&shapes, id);
    assert!(misfit(&shapes, id, &schema).is_none_or(|why| !why.contains(is_unprintable)));
    // Words for people change nothing for a caller.
    if let Value::Object(mut members) = schema.clone() {
        let is_new = members.insert("$comment".into(), "A note".into()).is_none();
        let (noted, noted_id) = built(&members.into()).unwrap();
        assert!(
            !is_new
                || Comparer::new(&shapes, &noted)
                    .differences(Flow::Input, id, noted_id, "")
                    .is_empty()
        );
    }
    let (anything, anything_id) = built(&json!({})).unwrap();
    assert_eq!(misfit(&anything, anything_id, &schema), None);
}

pub fn mcp(bytes: &[u8]) {
    use crate::parse::mcp::{answer, tools};
    let of_stream = answer(bytes, true);
    let Some(message) = answer(bytes, false).or(of_stream) else {
        return;
    };
    // An answer is the same in a stream, after a notification and in any line ending.
    let stream = format!(
        ": hello\r\n\r\ndata: {{\"jsonrpc\":\"2.0\",\"method\":\"a\"}}\r\revent: message\ndata: {message}\n\n"
    );
    assert_eq!(
        answer(stream.as_bytes(), true),
        answer(message.to_string().as_bytes(), false)
    );
    let Ok((tools, shapes)) = tools(json_value::one_or_many(&message["result"]["tools"])) else {
        return;
    };
    assert!(tools.is_sorted_by(|a, b| a.name < b.name));
    for tool in tools {
        assert!(!(tool.is_read_only && tool.is_destructive || tool.name.contains(is_unprintable)));
        assert_same_as_itself(&shapes, tool.input);
    }
}
