name: Dunnage check
description: Finds faults in storage drivers' manifests, and marks them in the pull request
branding: {icon: package, color: orange}

inputs:
  paths:
    description: Stacks, manifests, folders or kustomizations, one to a line
    default: dunnage.yaml
  args:
    description: More arguments for `dunnage check`, separated by white space
    default: ""
  version:
    description: The release to use, such as v0.1.0. By default, the tag that this action is used at
    default: ""

runs:
  using: composite
  steps:
    - name: Install Dunnage
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        VERSION: ${{ inputs.version || github.action_ref }}
      run: |
        if [[ $RUNNER_OS == macOS ]]; then system=macos; else system=linux; fi
        if [[ $RUNNER_ARCH == ARM64 ]]; then arch=aarch64; else arch=x86_64; fi
        name="dunnage-${VERSION#v}-$system-$arch"
        cd "$RUNNER_TEMP"
        gh release download "$VERSION" --repo "$REPOSITORY" --pattern "$name.tar.gz*" --clobber
        shasum --algorithm 256 --check "$name.tar.gz.sha256"
        tar -xzf "$name.tar.gz"
        echo "$PWD/$name" >>"$GITHUB_PATH"
    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
      run: |
        set -o noglob
        # shellcheck disable=SC2086
        set -- $ARGS --
        while IFS= read -r path; do
          if [[ -n $path ]]; then set -- "$@" "$path"; fi
        done <<<"$PATHS"
        dunnage check --format github "$@"
