# salt-run state.orchestrate orchestrate
#
# Each minion named cloud-* builds web servers with the account and region in its own pillar.
# Their addresses then go to the minion that writes the list of backends.
{% set builders = pillar.get("builders", "cloud-*") %}

build every region:
  salt.state:
    - tgt: {{ builders | yaml_encode }}
    - sls: orchestrate.region

# This file is rendered before any step runs, so it cannot hold the addresses. The mine carries them.
publish the servers:
  salt.function:
    - name: mine.send
    - tgt: {{ builders | yaml_encode }}
    - arg: [web_servers]
    - kwarg:
        mine_function: aws_instance.list
        tags: {pool: orchestrated-web}
    - require:
      - salt: build every region

write the backends:
  salt.state:
    - tgt: {{ pillar.get("proxy", "cloud-east") | yaml_encode }}
    - sls: orchestrate.backends
    - pillar:
        builders: {{ builders | yaml_encode }}
    - require:
      - salt: publish the servers
