version: 1
database: app.plist
keychain: {service: test.fixture}
preferences:
  items: {done_flag: moved, secrets: [{path: "$[*].password", account: "{id}"}]}
