# Two web servers with public addresses, and a standby in another data center that is kept stopped.

clc-web:
  clc_server.running:
    - name: web
    - description: Front end
    - template: ubuntu-14
    - cpu: 2
    - memory: 4
    - exact_count: {{ pillar.get("clc_web_count", 2) }}
    - count_group: Default Group
    - add_public_ip: True
    - public_ip_ports: [80, 443]

clc-standby:
  clc_server.stopped:
    - name: db
    - location: VA1
    - template: UBUNTU-14-64-TEMPLATE
    - additional_disks:
      - {path: /data, size: 50}
