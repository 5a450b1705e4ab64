import CSQLite
import StoreAPI
import Wording

extension Connection {
  /// The columns of `table` that a query would read, through any view. It is compiled and not run.
  func columns(of table: String, readBy query: String) throws -> [String] {
    var columns: [String] = []
    let statement = try authorizing { action, object, column in
      if action == SQLITE_READ, object == table, let column { columns.append(column) }
      return true
    } during: {
      try Statement(query, on: self)
    }
    guard statement.parameterCount == 0 else { throw StoreError(.other, "it has a parameter") }
    return columns.uniqued()
  }

  /// Runs a script that may touch no file. An error gives its line, and none of its text, which holds values.
  func load(script: Data) throws {
    try defineUnistr()
    try authorizing { action, file, _ in
      action != SQLITE_ATTACH || file == ""
    } during: {
      try (script + [0]).withUnsafeBytes { bytes in
        let text = bytes.bindMemory(to: CChar.self)
        var rest = text.baseAddress
        while let start = rest, start.pointee != 0 {
          var statement: OpaquePointer?
          defer { sqlite3_finalize(statement) }
          var status = sqlite3_prepare_v2(handle, start, -1, &statement, &rest)
          while statement != nil && (status == SQLITE_OK || status == SQLITE_ROW) { status = sqlite3_step(statement) }
          if status == SQLITE_OK || status == SQLITE_DONE { continue }
          let offset = text.baseAddress?.distance(to: start) ?? 0
          let first = bytes[offset...].firstIndex { $0 > UInt8(ascii: " ") } ?? offset
          let line = bytes[..<first].count { $0 == UInt8(ascii: "\n") } + 1
          let reason = StoreError.withoutValues(String(cString: sqlite3_errmsg(handle)))
          throw StoreError(.unusable, "the statement at line \(line) fails: \(reason)")
        }
      }
    }
  }

  /// Gives SQL a function from a value that is not NULL to a blob, for as long as `body` runs.
  func defining<Result>(
    _ name: String, as function: @escaping (_ variant: Int, ArraySlice<UInt8>) throws -> [UInt8],
    during body: () throws -> Result
  ) throws -> Result {
    let box = Function(function, isUTF16: try isUTF16())
    defer {
      _ = withExtendedLifetime(box) { sqlite3_create_function(handle, name, 2, SQLITE_UTF8, nil, nil, nil, nil) }
    }
    let status = sqlite3_create_function(
      handle, name, 2, SQLITE_UTF8, Unmanaged.passUnretained(box).toOpaque(),
      { context, _, arguments in
        guard let arguments else { return }
        Unmanaged<Function>.fromOpaque(sqlite3_user_data(context)).takeUnretainedValue().call(context, arguments)
      }, nil, nil)
    try check(status)
    return try body()
  }

  func isUTF16() throws -> Bool { try text("PRAGMA encoding") != "UTF-8" }

  private func authorizing<Result>(_ allows: @escaping Authorizer.Rule, during body: () throws -> Result) rethrows
    -> Result
  {
    let box = Authorizer(allows)
    defer { _ = withExtendedLifetime(box) { sqlite3_set_authorizer(handle, nil, nil) } }
    sqlite3_set_authorizer(
      handle,
      { box, action, first, second, _, _ in
        guard let box else { return SQLITE_DENY }
        let allows = Unmanaged<Authorizer>.fromOpaque(box).takeUnretainedValue().allows
        return allows(action, first.map { String(cString: $0) }, second.map { String(cString: $0) })
          ? SQLITE_OK : SQLITE_DENY
      }, Unmanaged.passUnretained(box).toOpaque())
    return try body()
  }
}

private final class Authorizer {
  typealias Rule = (_ action: Int32, _ first: String?, _ second: String?) -> Bool

  let allows: Rule

  init(_ allows: @escaping Rule) {
    self.allows = allows
  }
}

private final class Function {
  private let body: (Int, ArraySlice<UInt8>) throws -> [UInt8]
  private let isUTF16: Bool
  private var bytes: [UInt8] = []

  init(_ body: @escaping (Int, ArraySlice<UInt8>) throws -> [UInt8], isUTF16: Bool) {
    self.body = body
    self.isUTF16 = isUTF16
  }

  func call(_ context: OpaquePointer?, _ arguments: UnsafeMutablePointer<OpaquePointer?>) {
    bytes.removeAll(keepingCapacity: true)
    do {
      guard try StoredValue(arguments[1]).append(to: &bytes, isUTF16: isUTF16) != nil else { return }
      let result = try body(Int(sqlite3_value_int(arguments[0])), bytes[...])
      sqlite3_result_blob(context, result, Int32(result.count), migrator_sqlite3_transient())
    } catch {
      sqlite3_result_error(context, String(describing: error), -1)
    }
  }
}
