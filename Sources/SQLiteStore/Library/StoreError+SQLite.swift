import CSQLite
import StoreAPI
import Wording

extension StoreError {
  init(_ status: Int32, _ message: String) {
    switch status & 0xFF {
    case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL:
      self.init(.busy, "another connection has the database locked", hint: "end its transaction")
    case SQLITE_CONSTRAINT, SQLITE_MISMATCH, SQLITE_TOOBIG:
      self.init(.rejected, message)
    case SQLITE_NOTADB:
      self.init(
        .unusable, "not a SQLite database", hint: "check \(option: .database); a file under SQLCipher cannot be read")
    case SQLITE_READONLY, SQLITE_CANTOPEN, SQLITE_PERM:
      self.init(.unusable, message, hint: "check this user's permissions on the file and on its folder")
    case SQLITE_FULL, SQLITE_IOERR:
      self.init(.other, message, hint: "check the disk and its free space, then repeat the command; nothing is lost")
    case SQLITE_CORRUPT where message.hasPrefix("malformed database schema") && message.hasSuffix("syntax error"):
      self.init(
        .unusable,
        "the schema has syntax that SQLite \(String(cString: sqlite3_libversion())) does not know: \(message)",
        hint: "use a SQLite library as new as the application's, as through LD_LIBRARY_PATH")
    case SQLITE_NOMEM:
      self.init(.other, "this process ran out of memory", hint: "nothing is lost: repeat the command with more memory")
    case SQLITE_CORRUPT:
      self.init(.other, message, hint: "see what `PRAGMA integrity_check` says, and restore a backup if need be")
    default:
      self.init(.other, message)
    }
  }

  /// A function or the parser quotes the text that it could not understand, and that may be a value.
  static func withoutValues(_ message: String) -> String {
    guard let quote = message.unicodeScalars.firstIndex(where: { $0 == "'" || $0 == "\"" }) else { return message }
    return message.hasSuffix("syntax error") ? "syntax error" : message[..<quote] + "…"
  }
}
