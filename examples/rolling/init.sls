# salt-run infra.apply rolling.servers
# salt-run state.orchestrate rolling pillar='{instance_type: t3.small}'
#
# Updates the servers one at a time, while the other serves. A server that needs no update is not
# taken out. The first failure stops the roll, and the next run goes on from there.
{% set servers = ['app-1', 'app-2'] %}

{% for server in servers %}
the others serve beside {{ server }}:
  module.run:
    - aws_target_group.register:
      - name: app-targets
      - targets: {{ servers | reject('equalto', server) | list | json }}
    - failhard: True
    - prereq:
      - update {{ server }}

drain {{ server }}:
  module.run:
    - aws_target_group.deregister:
      - name: app-targets
      - targets: {{ server }}
    - failhard: True
    - prereq:
      - update {{ server }}

# Any state will do here, such as a `salt.state` that ships a release to the server.
update {{ server }}:
  aws_instance.running:
    - name: {{ server }}
    - instance_type: {{ pillar['instance_type'] }}
    - allow_stop: True
    - failhard: True

put back {{ server }}:
  module.run:
    - aws_target_group.register:
      - name: app-targets
      - targets: {{ server }}
    - failhard: True
{% endfor %}
