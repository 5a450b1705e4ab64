import Foundation
import Testing

/// Builds what an application would: another package, which sees only what is public.
@Suite struct DependentPackageTests {
  private static let hiddenNames = ["Date", "Ledger", "MigrationError", "Policy", "SQLiteStore"]

  @Test func theDocumentedProgramMigratesItsStoreAndNoOtherNameIsExported() async throws {
    let folder = try Folder()
    try publish(to: folder["migrator"])
    try writePackage(in: folder)
    let build = try await swiftBuild("--product", "App", in: folder)
    try #require(build.status == 0, "\(build)")

    let app = try Workspace(.sqlite)
    func launch(key: String) throws -> Output {
      try app.folder.write(key, to: "app.key")
      return try Subprocess([folder["app/.build/debug/App"]], in: app.folder.path).wait()
    }
    let first = try launch(key: Fixture.key)
    #expect(first.status == 0 && first.standardOutput.contains("encrypted 40 values"), "\(first)")
    #expect(try app.opened("SELECT email FROM customers WHERE id = 3") == "hush3@example.com")
    try app.migrator("verify")
    let second = try launch(key: Fixture.key)
    #expect(second.status == 0 && second.standardOutput.hasPrefix("already migrated"), "\(second)")
    let stranger = try launch(key: Fixture.otherKey)
    #expect(stranger.status == 1 && stranger.standardOutput.contains("(usage): wrong key"), "\(stranger)")

    let leaks = try await swiftBuild("--target", "Leaks", in: folder)
    let printed = leaks.standardOutput + leaks.standardError
    #expect(Self.hiddenNames.filter { !printed.contains("cannot find type '\($0)'") } == [], "\(leaks)")
  }

  /// A repository of the working tree as it is, committed or not.
  private func publish(to path: String) throws {
    try FileManager.default.createDirectory(atPath: path, withIntermediateDirectories: false)
    try Subprocess.check(
      ["cp", "-R"] + ["Package.swift", "Sources", "Tests"].map { "\(Repository.root)/\($0)" } + [path])
    let git = ["git", "-C", path, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in [["init"], ["add", "."], ["commit", "--message", "Release"], ["tag", "1.0.0"]] {
      try Subprocess.check(git + command)
    }
  }

  private func writePackage(in folder: Folder) throws {
    let page = try String(contentsOfFile: "\(Repository.root)/docs/library.md", encoding: .utf8)
    let examples = page.matches(of: /(?s)```swift\n(.*?)```/).map { String($0.1) }
    try #require(examples.count == 2)
    try FileManager.default.createDirectory(atPath: folder["app/App"], withIntermediateDirectories: true)
    try FileManager.default.createDirectory(atPath: folder["app/Leaks"], withIntermediateDirectories: true)
    try folder.write(examples[1], to: "app/App/main.swift")
    try folder.write(
      "import MigratorKit\n" + Self.hiddenNames.map { "typealias Leaked\($0) = \($0)\n" }.joined(),
      to: "app/Leaks/Leaks.swift")
    try folder.write(
      """
      // swift-tools-version: 6.0
      import PackageDescription

      let package = Package(
        name: "app", platforms: [.macOS(.v15)], dependencies: [.package(url: "file://\(folder["migrator"])", from: "1.0.0")],
        targets: [
          .executableTarget(name: "App", dependencies: [\(examples[0])], path: "App"),
          .target(name: "Leaks", dependencies: [\(examples[0])], path: "Leaks"),
        ])
      """, to: "app/Package.swift")
  }

  /// A build may outlast the harness's patience with a process, so this waits by itself.
  private func swiftBuild(_ arguments: String..., in folder: Folder) async throws -> Output {
    let build = try Subprocess(
      ["swift", "build", "--cache-path", folder["cache"], "-debug-info-format", "none"] + arguments, in: folder["app"],
      environment: ProcessInfo.processInfo.environment.filter { $0.key != "PATH" })
    while build.isRunning { try await Task.sleep(for: .milliseconds(100)) }
    return try build.wait()
  }
}
