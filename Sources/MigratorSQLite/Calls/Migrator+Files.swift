import FieldCrypto
import MigrationEngine
import StoreBackup
import Transfer

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

// Each file is new, appears whole or not at all, and can be read by its owner alone.
extension Migrator {
  /// What an export is written as.
  public struct ExportFormat: Sendable {
    fileprivate let layout: Export.Layout?

    /// Encrypted, for `migrator import`.
    public static let encrypted = ExportFormat(layout: nil)
    /// Plaintext, with one JSON object on each line.
    public static let jsonLines = ExportFormat(layout: .jsonLines)
    /// Plaintext, in which no cell can run as a formula.
    public static let csv = ExportFormat(layout: .csv)
  }

  /// Writes the encrypted tables, or the owner's rows of them.
  @discardableResult
  public func export(to file: URL, as format: ExportFormat = .encrypted) async throws -> Summary {
    try await finish(.writing) { [owner] database in
      let export = Export(to: try file.localPath(), owner: owner, in: database)
      return try format.layout.map { try export.opened(as: "export --decrypt", in: $0) } ?? export.sealed()
    }
  }

  /// Writes the whole SQLite store, encrypted, with the wrapped keys that it has.
  @discardableResult
  public func backup(to file: URL) async throws -> Summary {
    try await finish(.writing) { try Backup(to: file.localPath(), in: $0).perform() }
  }

  /// Replaces the store, which must be closed, and may be ruined or missing. If this throws, the store is as it was.
  /// The credential, or the code, is one that the store had when the backup was made.
  @discardableResult
  public func restore(from file: URL, recoveryCode: String? = nil) async throws -> Summary {
    let code = try recoveryCode.map(Self.parse)
    return try await cancellable {
      let summary = try await perform { [location] setup in
        guard let path = location.path else { throw Backup.notForServers }
        return try Restore(from: file.localPath(), setup, recoveryCode: code).perform(over: path)
      }
      return try Summary(summary, warnings: [])
    }
  }
}
