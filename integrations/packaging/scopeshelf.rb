# Builds the checkout that $HOMEBREW_SCOPESHELF_SOURCE names; see docs/getting-started.md.
class Scopeshelf < Formula
  desc "Your own shell in a kernel sandbox that shows only the project"
  license "MIT"
  head "file://#{ENV.fetch("HOMEBREW_SCOPESHELF_SOURCE", "")}", using: :git, branch: "main"

  depends_on "cmake" => :build
  depends_on "pkgconf" => :build
  depends_on "cjson"
  depends_on "libevent"
  depends_on "libidn2"
  depends_on "libpsl"
  depends_on "libsodium"
  depends_on "openssl@3"
  uses_from_macos "ncurses"

  on_linux do
    depends_on "bubblewrap"
    depends_on "libseccomp"
  end

  def install
    system "cmake", "-S", ".", "-B", "build", *std_cmake_args,
           "-DSCOPESHELF_OPENSSL_FOLDER=#{Formula["openssl@3"].opt_lib}"
    system "cmake", "--build", "build"
    system "cmake", "--install", "build"
  end

  # Homebrew tests in a sandbox of its own, in which no other can start.
  test do
    (testpath/"project").mkpath
    assert_match "(deny default)", shell_output("#{bin}/scopeshelf dry ./project --backend seatbelt")
  end
end
