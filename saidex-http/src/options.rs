/// Gives a client the options that all HTTP providers have.
///
/// The client is a tuple struct around an `Arc` of something with a field `endpoint`, and its crate needs `serde_json`.
#[macro_export]
macro_rules! transport_options {
    ($client:ty) => {
        /// The transport.
        impl $client {
            fn endpoint_mut(&mut self) -> &mut $crate::Endpoint {
                &mut std::sync::Arc::make_mut(&mut self.0).endpoint
            }

            /// Sends a header with every call. Its value is kept out of errors and `Debug`.
            #[must_use]
            pub fn header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
                self.endpoint_mut().set_header(name.as_ref(), value.as_ref());
                self
            }

            /// Asks this function for a bearer token before every request, for tokens that expire. It should
            /// keep its own cache.
            #[must_use]
            pub fn token_source<Token, E>(self, token: impl Fn() -> Token + Send + Sync + 'static) -> Self
            where
                Token: Future<Output = Result<String, E>> + Send,
                E: std::fmt::Display,
            {
                self.authorizer($crate::TokenSource(token))
            }

            #[doc(hidden)]
            #[must_use]
            pub fn authorizer(mut self, authorizer: impl $crate::Authorize) -> Self {
                self.endpoint_mut().set_authorizer(authorizer);
                self
            }

            /// Sets a top-level field in every request body. An object is merged with ours.
            #[must_use]
            pub fn body_field(mut self, name: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
                self.endpoint_mut().set_body_field(name.into(), value.into());
                self
            }

            /// Sends with your own client. Its redirect policy and connect timeout then apply.
            #[must_use]
            pub fn http_client(mut self, client: $crate::reqwest::Client) -> Self {
                self.endpoint_mut().set_client(client);
                self
            }

            /// How often a call that failed for a passing cause is sent again. The default is 3.
            #[must_use]
            pub fn retries(mut self, retries: u32) -> Self {
                self.endpoint_mut().policy_mut().retries = retries;
                self
            }

            /// The wait before the first retry. It doubles each time, with jitter. The default is 300 ms.
            #[must_use]
            pub fn backoff(mut self, first_wait: std::time::Duration) -> Self {
                self.endpoint_mut().policy_mut().backoff = first_wait;
                self
            }

            /// How long connecting may take. The default is 10 seconds.
            #[must_use]
            pub fn connect_timeout(mut self, timeout: std::time::Duration) -> Self {
                self.endpoint_mut().policy_mut().connect_timeout = timeout;
                self
            }

            /// How long the server may send nothing. The default is 10 minutes.
            #[must_use]
            pub fn idle_timeout(mut self, timeout: std::time::Duration) -> Self {
                self.endpoint_mut().policy_mut().idle_timeout = timeout;
                self
            }

            /// How long one call may take, with its retries. The default is 20 minutes.
            #[must_use]
            pub fn timeout(mut self, timeout: std::time::Duration) -> Self {
                self.endpoint_mut().policy_mut().timeout = timeout;
                self
            }
        }
    };
}
