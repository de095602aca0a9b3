//! Adds to a route's OpenAPI note what every route has.

use utoipa::PartialSchema;
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::{Content, Ref, RefOr, Required, ResponseBuilder};

use super::Access;

pub fn parameters(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
}

pub fn complete(operation: &mut Operation, method: &str, path: &str, access: Access) {
    let rule = serde_json::to_value(access).expect("a rule is a word");
    operation.extensions.get_or_insert_default().insert("x-access".into(), rule);

    // Handlers of different modules share names.
    let words =
        path.trim_start_matches("/api").split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    operation.operation_id = Some([method].into_iter().chain(words).collect::<Vec<_>>().join("_"));
    operation.tags = None;

    for name in parameters(path) {
        let known = operation.parameters.get_or_insert_default();
        if !known.iter().any(|it| matches!(it, RefOr::T(it) if it.name == name)) {
            let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path);
            known.push(parameter.required(Required::True).schema(Some(String::schema())).build().into());
        }
    }

    let error = Content::new(Some(Ref::from_schema_name("ApiError")));
    let refusal =
        ResponseBuilder::new().description("Why it was not done").content("application/json", error);
    operation.responses.responses.insert("default".into(), refusal.into());
}
