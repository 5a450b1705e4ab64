import Foundation
import Testing

/// The package in policies/apps, with the program of docs/device.md, built against this one by a git URL.
struct ExamplePackage: Sendable {
  static let hiddenNames = ["Date", "Ledger", "MigrationError", "Policy", "SQLiteStore"]
  /// One build serves every test.
  static let built = Task { try await ExamplePackage() }
  private static let home = Result { try Folder() }

  /// What the compiler says to a target that uses the hidden names.
  let leaks: Output
  private let folder: Folder

  static func program(_ name: String) async throws -> String {
    try await built.value.folder["app/.build/debug/\(name)"]
  }

  private init() async throws {
    folder = try Self.home.get()
    // A static is never released, so nothing else would delete the build.
    atexit { try? FileManager.default.removeItem(atPath: ExamplePackage.home.get().path) }
    try Self.publish(to: folder["migrator"])
    try Self.writePackage(in: folder)
    // Every target but the one that must fail.
    for product in ["App", "finance", "journal", "wallet", "diary", "vault"] {
      let build = try await Self.swiftBuild("--product", product, in: folder)
      guard build.status == 0 else { throw HarnessError("\(product) does not build: \(build)") }
    }
    leaks = try await Self.swiftBuild("--target", "Leaks", in: folder)
  }

  /// A repository of the working tree as it is, committed or not.
  private static func publish(to path: String) throws {
    try FileManager.default.createDirectory(atPath: path, withIntermediateDirectories: false)
    try Subprocess.check(["cp", "-R"] + ["Package.swift", "Sources", "Tests"].map(Repository.path) + [path])
    let git = ["git", "-C", path, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in [["init"], ["add", "."], ["commit", "--message", "Release"], ["tag", "1.0.0"]] {
      try Subprocess.check(git + command)
    }
  }

  private static func writePackage(in folder: Folder) throws {
    let examples = try Repository.text("docs/device.md").matches(of: /(?s)```swift\n(.*?)```/).map { String($0.1) }
    guard examples.count == 2 else { throw HarnessError("docs/device.md must have its products, then its program") }
    for target in ["App", "Leaks"] {
      try FileManager.default.createDirectory(atPath: folder["app/\(target)"], withIntermediateDirectories: true)
    }
    for name in try FileManager.default.contentsOfDirectory(atPath: Repository.path("policies/apps"))
    where !name.hasPrefix(".") {
      try Subprocess.check(["cp", "-R", Repository.path("policies/apps/\(name)"), folder["app"]])
    }
    try folder.write(examples[1], to: "app/App/main.swift")
    try folder.write(
      "import MigratorKit\n" + hiddenNames.map { "typealias Leaked\($0) = \($0)\n" }.joined(),
      to: "app/Leaks/Leaks.swift")
    let additions = """
      package.dependencies = [.package(url: "file://\(folder["migrator"])", from: "1.0.0")]
      package.targets += [
        .executableTarget(name: "App", dependencies: [\(examples[0])], path: "App"),
        .target(name: "Leaks", dependencies: [\(examples[0])], path: "Leaks"),
      ]
      """
    try folder.write(folder.text("app/Package.swift") + additions, to: "app/Package.swift")
  }

  /// A build may outlast the harness's patience with a process, so this waits by itself.
  private static func swiftBuild(_ arguments: String..., in folder: Folder) async throws -> Output {
    let build = try Subprocess(
      ["swift", "build", "--cache-path", folder["cache"], "-debug-info-format", "none"] + arguments, in: folder["app"],
      environment: ProcessInfo.processInfo.environment.filter { $0.key != "PATH" })
    while build.isRunning { try await Task.sleep(for: .milliseconds(100)) }
    return try build.wait()
  }
}
