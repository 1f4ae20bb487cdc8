# ./dev slurm

SLURM_PACKAGES=(slurmctld slurmd slurm-client)
SERVICE_POLICY=/usr/sbin/policy-rc.d

# Debian starts a package's service as it installs it, unless that file forbids it. The tests start
# their own daemons, so the services are not to start at boot either.
need_slurm_packages() {
  ! [ -x /usr/sbin/slurmctld ] || ! [ -x /usr/sbin/slurmd ] || ! have sbatch || return 0
  local services=(slurmctld slurmd)
  have munge || services+=(munge)
  (
    if [ ! -e "$SERVICE_POLICY" ]; then
      trap 'as_root rm -f "$SERVICE_POLICY"' EXIT
      printf '#!/bin/sh\nexit 101\n' | as_root tee "$SERVICE_POLICY" >/dev/null
      as_root chmod +x "$SERVICE_POLICY"
    fi
    need_packages "${SLURM_PACKAGES[@]}"
  )
  if have systemctl; then as_root systemctl --quiet disable "${services[@]}" || true; fi
}

dev_slurm() {
  have dpkg-query || die "the Slurm tests need Debian's packages"
  source "$ROOT/scripts/test.sh"
  need_test_packages "${BLACKBOX_PACKAGES[@]}"
  need_slurm_packages
  if [ -z "${PALMS_BIN:-}" ]; then
    configure_release -DPALMS_TESTS=ON
    compile "$ROOT/build" --target palms palms_test_child
  fi
  cd "$ROOT" || return
  # They wait for Slurm, and hardly use a core.
  "$PYTHON" -m pytest --quiet --numprocesses 6 tests/slurm "$@"
}
