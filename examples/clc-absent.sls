# Removes what clc.sls made.

clc-web:
  clc_server.absent:
    - name: web
    - count_group: Default Group

clc-standby:
  clc_server.absent:
    - name: db
    - location: VA1
