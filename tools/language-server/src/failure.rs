//! Why a request has no answer.

use std::panic::{self, AssertUnwindSafe};

use lsp_server::{ErrorCode, ResponseError};

pub(crate) type Answer<T> = Result<T, ResponseError>;

pub(crate) fn failure(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}

/// The request is well formed, but cannot be granted.
pub(crate) fn refusal(reason: impl ToString) -> ResponseError {
    failure(ErrorCode::RequestFailed, reason)
}

pub(crate) fn malformed(reason: impl ToString) -> ResponseError {
    failure(ErrorCode::InvalidParams, reason)
}

/// Turns a panic in `work` into an error. The caller must discard what that may have left half done.
pub(crate) fn catching<T>(work: impl FnOnce() -> T) -> Answer<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        failure(ErrorCode::InternalError, format!("this is a bug in flintc: {message}"))
    })
}
