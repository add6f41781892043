# The toolchain that scripts/build creates in .toolchain/.
name: sandboxd
channels:
  - conda-forge
  - nodefaults
dependencies:
  # V8 14.6 with ICU, as lib/libnode.so.147 and include/node/. Also runs the build's npm steps.
  - nodejs=26.10
  # The one that nodejs was built against.
  - icu
  - gxx_linux-64=15
  - sysroot_linux-64=2.34
  - cmake=4
  - ninja=1
  - libboost-devel=1.91
  - libseccomp=2.6
  - fmt=12
  - simdutf=8
  - cli11=2
  - tomlplusplus=3
  - libsqlite=3
  - openssl=3
  - libcurl=8
  - c-ares=1
  - zlib=1
  - brotli=1
  - zstd=1
  - libduckdb=1.5.1
  - libedit=3
  - doctest=2
  - clang-tools=22
  - shellcheck=0.11
  # For the Python client: the oldest Python that it supports, and its build backend.
  - python=3.10
  - flit-core=4
  - pip
  - pytest=9
  - wsproto=1
  # With pydantic and jsonschema, which judge the typed tools.
  - mcp=1
  - ruff=0.16
  - mypy=1.20
  # Compiled into the profile `python`.
  - beautifulsoup4=4.15
  - jinja2=3.1
  - openpyxl=3.1
  - python-dateutil=2.9
  - python-tzdata
  - pyyaml=6.0
  - requests=2.34
  - tabulate=0.10
