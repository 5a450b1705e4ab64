#if os(Linux)
  import Glibc

  /// The Secret Service of the user's session, such as GNOME Keyring. libsecret is loaded when it is first needed.
  public struct SystemSecretStore: SecretStore {
    private typealias Pointer = UnsafeMutableRawPointer?
    private typealias Failure = UnsafeMutablePointer<Pointer>
    private typealias Text = UnsafePointer<CChar>?

    /// GLib's layout of an error.
    private struct GError {
      var domain: UInt32
      var code: Int32
      var message: UnsafePointer<CChar>
    }

    nonisolated(unsafe) private static let library = dlopen("libsecret-1.so.0", RTLD_NOW)

    /// The Secret Service has no biometrics, and goes by whether the session's keyring is unlocked.
    public init(requiresBiometrics: Bool = false) {}

    /// Nil only if there is none.
    public func secret(service: String, account: String) throws -> String? {
      let lookUp = try function(
        "secret_password_lookupv_sync", (@convention(c) (Pointer, Pointer, Pointer, Failure) -> Pointer).self)
      if let found = try call(service, account, { lookUp(nil, $0, nil, $1) }) {
        let text = String(cString: found.assumingMemoryBound(to: CChar.self))
        try function("secret_password_free", (@convention(c) (Pointer) -> Void).self)(found)
        return text
      }
      // A lookup finds nothing in a keyring that stays locked. A search still lists the item.
      let search = try function(
        "secret_password_searchv_sync", (@convention(c) (Pointer, Pointer, Int32, Pointer, Failure) -> Pointer).self)
      guard let items = try call(service, account, { search(nil, $0, 0, nil, $1) }) else { return nil }
      try function("g_list_free_full", (@convention(c) (Pointer, Pointer) -> Void).self)(
        items, function("g_object_unref", Pointer.self))
      throw SecretStoreError("it is locked")
    }

    /// Replaces any secret that the account has.
    public func store(_ secret: String, service: String, account: String, label: String) throws {
      guard !secret.utf8.contains(0) else { throw SecretStoreError("it holds no text with NUL in it") }
      let store = try function(
        "secret_password_storev_sync",
        (@convention(c) (Pointer, Pointer, Text, Text, Text, Pointer, Failure) -> Int32).self)
      guard try call(service, account, { store(nil, $0, "default", label, secret, nil, $1) }) != 0 else {
        throw SecretStoreError("it is locked")
      }
    }

    /// One that is not there is no error.
    public func remove(service: String, account: String) throws {
      let clear = try function(
        "secret_password_clearv_sync", (@convention(c) (Pointer, Pointer, Pointer, Failure) -> Int32).self)
      _ = try call(service, account) { clear(nil, $0, nil, $1) }
      guard try secret(service: service, account: account) == nil else {
        throw SecretStoreError("it keeps a secret that was removed")
      }
    }

    /// `body` is given the attributes, and a place for an error.
    private func call<Result>(_ service: String, _ account: String, _ body: (Pointer, Failure) -> Result) throws
      -> Result
    {
      let release = (@convention(c) (Pointer) -> Void).self
      let (freeTable, freeError) = (try function("g_hash_table_unref", release), try function("g_error_free", release))
      let insert = try function("g_hash_table_insert", (@convention(c) (Pointer, Pointer, Pointer) -> Int32).self)
      let table = try function("g_hash_table_new", (@convention(c) (Pointer, Pointer) -> Pointer).self)(
        function("g_str_hash", Pointer.self), function("g_str_equal", Pointer.self))
      let words = ["service", service, "account", account].map { $0.withCString(strdup) }
      defer {
        freeTable(table)
        for word in words { free(word) }
      }
      _ = (insert(table, words[0], words[1]), insert(table, words[2], words[3]))
      var failure: Pointer = nil
      let result = body(table, &failure)
      guard let failure else { return result }
      defer { freeError(failure) }
      throw SecretStoreError(String(cString: failure.load(as: GError.self).message))
    }

    private func function<Function>(_ name: String, _ type: Function.Type) throws -> Function {
      guard let library = Self.library, let address = dlsym(library, name) else {
        throw SecretStoreError("libsecret 0.19 or later is not installed")
      }
      return unsafeBitCast(address, to: type)
    }
  }
#endif
